// Checks a Verilated design's ports against those that presil drives.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/rtl/build/netlist.h"

namespace presil::rtl {

inline constexpr const char* clock_port = "clk_i";

// `bus_bits` is 0 for a vector unit. Returns the inputs that presil does not drive. Throws Error,
// naming each port that is missing or has the wrong shape.
std::vector<std::string> check_ports(const TopModule& top, std::uint32_t bus_bits);

// Without the ports that a Paddle board ties off or ignores.
TopModule with_fpga_ports_only(TopModule top);

}  // namespace presil::rtl
