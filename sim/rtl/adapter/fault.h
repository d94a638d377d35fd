// Thrown when a design breaks a rule or stops. The simulation cannot go on after it.
#pragma once

#include <string>

#include "models/base/finding.h"

namespace presil::rtl {

struct Fault {
  Kind kind;
  std::string rule;
  std::string message;
};

// `why` is what Design::cycle returned.
Fault stop_of_design(const char* why);

// An operation's cycle, with the time at its end as waves show it: "cycle 104 (1520 ns)".
std::string cycle_text(std::uint64_t cycle, std::uint64_t earlier_cycles, std::uint64_t period_ps);

}  // namespace presil::rtl
