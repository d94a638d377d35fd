#include "sim/rtl/adapter/fault.h"

#include <fmt/core.h>

namespace presil::rtl {

Fault stop_of_design(const char* why) {
  return {Kind::protocol, why, fmt::format("the design stopped at {}", why)};
}

std::string cycle_text(std::uint64_t cycle, std::uint64_t earlier_cycles, std::uint64_t period_ps) {
  const std::uint64_t ps = (earlier_cycles + cycle + 1) * period_ps;
  return fmt::format("cycle {} ({} ns)", cycle, static_cast<double>(ps) / 1000);
}

}  // namespace presil::rtl
