// Says when a fault of --inject strikes, and tells the user and the report.
#pragma once

#include <fmt/core.h>

#include "sim/board/faults/fault_plan.h"
#include "sim/board/processes/caller.h"

namespace presil::fpga {

class FaultSource {
 public:
  explicit FaultSource(Caller& caller)
      : caller_(caller),
        plan_(caller.reporter().settings().inject, caller.reporter().settings().seed) {}

  bool fail_allocation() {
    return strike(Fault::failed_alloc, ++allocations_, "allocation").has_value();
  }
  bool fail_ioctl() { return strike(Fault::failed_ioctl, ++ioctls_, "ioctl").has_value(); }

 protected:
  // The fault's amount, if it strikes the operation with that number.
  std::optional<std::uint64_t> strike(Fault fault, std::uint64_t number,
                                      std::string_view counted = "operation") {
    const auto amount = plan_.strikes(fault, number);
    if (!amount) return amount;
    ++caller_.reporter().counter("injected", name_of(fault), "count");
    caller_.note(fmt::format("injected {} at {} {}", name_of(fault), counted, number));
    return amount;
  }

  Caller& caller_;
  FaultPlan plan_;

 private:
  std::uint64_t allocations_ = 0;
  std::uint64_t ioctls_ = 0;
};

}  // namespace presil::fpga
