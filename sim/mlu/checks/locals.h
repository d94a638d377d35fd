// The local variables that a pointer may reach, on each core's stack.
//
// Checked code leaves unused space around each of them. No other byte of a stack is in bounds.
#pragma once

#include <vector>

#include "sim/mlu/checks/unwritten.h"

namespace presil::mlu {

class Locals {
 public:
  Locals(const Sink& sink, Unwritten& unwritten) : sink_(sink), unwritten_(unwritten) {}

  void task_begins(const Core& core);
  void add(const Core& core, const Region& bytes, const char* name);
  void remove_below(const Core& core, std::int64_t limit);

  // Whether the region, which is on a stack, is inside one variable.
  [[nodiscard]] bool holds(const Core& core, const Region& region) const;
  // Throws FinalFinding if a builtin would write beyond the unused space.
  void report_stray(const Core& core, const Access& access, const Builtin* builtin) const;

 private:
  struct Local {
    std::int64_t begin;
    std::int64_t end;
    const char* name;
  };

  const Sink& sink_;
  Unwritten& unwritten_;
  std::vector<std::vector<Local>> stacks_;  // of each core, the newest last
};

}  // namespace presil::mlu
