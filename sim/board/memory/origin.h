// Where the program did something, and which of its threads did it.
#pragma once

#include <memory>
#include <string>

#include "models/base/finding.h"

namespace presil::fpga {

// It is cheap to copy, since one is kept for each register write.
class Origin {
 public:
  Origin() = default;
  // The stack must last for the whole run.
  Origin(const Stack& stack, std::shared_ptr<const Thread> thread)
      : stack_(&stack), thread_(std::move(thread)) {}

  [[nodiscard]] const Stack& stack() const { return *stack_; }
  [[nodiscard]] const Thread& thread() const { return thread_ ? *thread_ : no_thread; }

  [[nodiscard]] bool has_thread_of(const Origin& other) const {
    return thread().process == other.thread().process && thread().number == other.thread().number;
  }
  [[nodiscard]] RelatedLocation labelled(std::string label) const {
    return {std::move(label), stack(), thread()};
  }

 private:
  static inline const Stack no_stack;
  static inline const Thread no_thread;

  const Stack* stack_ = &no_stack;
  std::shared_ptr<const Thread> thread_;
};

}  // namespace presil::fpga
