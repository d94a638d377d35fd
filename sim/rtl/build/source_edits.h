// Edits to a source's text that get it past Verilator. Every line keeps its number.
#pragma once

#include <optional>
#include <string>

#include "sim/rtl/build/refusals.h"

namespace presil::rtl {

// In Verilog-2001, {0{bits}} is a zero. SystemVerilog allows it only beside other bits. Any other
// count keeps its meaning, as it may have one in another instance.
std::optional<std::string> with_zero_times_allowed(std::string text, const Refusal& refusal);

// Nothing, unless that line is part of a concurrent assertion, a property or a sequence.
std::optional<std::string> without_assertion_at(std::string text, std::size_t line);

std::string without_translate_off(const std::string& text);

}  // namespace presil::rtl
