// The bounds of the parts into which a task has carved its arrays, as presil_parts.h declares them.
#pragma once

#include <map>
#include <vector>

#include "models/mlu/core/machine.h"
#include "sim/mlu/checks/sites.h"

namespace presil::mlu {

class Parts {
 public:
  Parts(const Sink& sink, Sites& sites) : sink_(sink), sites_(sites) {}

  void task_begins(const Core& core);
  // __presil_part or __presil_forget_parts.
  void declare(const Core& core, const Operation& operation);

  // For an operand that is inside its object.
  void operand(const Core& core, const Builtin& builtin, const Access& access) const {
    if (core.own_copy < parts_.size()) [[unlikely]]
      check(core, builtin, access);
  }

 private:
  struct Part {
    std::int64_t begin;
    std::int64_t end;
    const char* name;
    Sites::Id declared;

    [[nodiscard]] std::string description() const;
  };
  using ByEnd = std::map<std::int64_t, Part>;

  void check(const Core& core, const Builtin& builtin, const Access& access) const;
  void report_about(const Part& part, const Core& core, Finding finding) const;

  const Sink& sink_;
  Sites& sites_;
  std::vector<ByEnd> parts_;  // of each core, up to the last that has declared one
};

}  // namespace presil::mlu
