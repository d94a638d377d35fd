// Finds a depthwise command whose activation is what the code of another engine's operation left.
//
// The accesses alone do not show this, since that code may write ACTIVATION again as its last step.
// The call stacks do: the write then has more callers in common with that operation's command than
// with the depthwise one.
#pragma once

#include "models/fpga/register_map.h"
#include "sim/board/checks/messages.h"

namespace presil::fpga {

class InheritedActivation {
 public:
  InheritedActivation(Interface interface, Report report)
      : interface_(interface), report_(std::move(report)) {}

  void on_write(std::uint32_t offset, std::uint64_t value, const Origin& origin);

 private:
  // A write, and what ACTIVATION held after it.
  struct Step {
    std::uint64_t activation = 0;
    Origin origin;
  };

  void check(const Origin& depthwise) const;

  Interface interface_;
  Report report_;
  Step latest_write_;
  Step other_command_;
};

}  // namespace presil::fpga
