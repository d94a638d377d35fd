// Turns the run's processes into those of the events, which count only the ones that use the board.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "traces/events/events.h"

namespace presil::fpga {

class Callers {
 public:
  void forked(std::uint32_t child, std::uint32_t parent) {
    const auto found = callers_.find(parent);
    const std::uint64_t inherited = found != callers_.end() ? found->second.operations : 0;
    callers_.try_emplace(child, Caller{.operations = inherited});
  }

  // The process is about to access a register. Gives the event that says so.
  event::Process switch_to(std::uint32_t process, std::uint32_t parent) {
    forked(process, parent);  // in case its fork was not seen
    current_ = &callers_.at(process);
    if (current_->number == 0) current_->number = ++numbered_;
    return {current_->number, operations_ - current_->operations};
  }

  void count_command() {
    ++operations_;
    if (current_ != nullptr) ++current_->operations;
  }

 private:
  struct Caller {
    std::uint64_t number = 0;      // in events; 0 before its first access
    std::uint64_t operations = 0;  // with its parent's, up to the fork
  };

  std::unordered_map<std::uint32_t, Caller> callers_;
  Caller* current_ = nullptr;
  std::uint64_t numbered_ = 0;
  std::uint64_t operations_ = 0;
};

}  // namespace presil::fpga
