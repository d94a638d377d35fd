// What a port's name says about it, in the styles of Vivado, Vitis HLS, PULP, Chisel, SpinalHDL and
// hand-written cores.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace presil::rtl {

// With one underscore in place of several, and of each sign that Verilator has escaped for C++.
std::string unescaped(std::string_view name);

// In lower case, split at underscores and where a capital follows a small letter.
std::vector<std::string> words_of(std::string_view name);

// The words run together, so that `m_axi_AWVALID`, `m_axi_aw_valid` and `mAxiAwValid` are the same.
// Without `with_direction`, marks such as the `_o` of `awvalid_o` are left out.
std::string spelling_of(std::string_view name, bool with_direction);

bool names_a_reset(std::string_view name);
bool names_a_clock(std::string_view name);
bool names_a_clock_enable(std::string_view name);
bool names_an_interrupt(std::string_view name);
// For a reset or an interrupt.
bool names_active_low(std::string_view name);

}  // namespace presil::rtl
