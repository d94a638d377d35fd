// A design as one text, after Verilator's preprocessor: no macro, `ifdef or `include is left, and
// `line directives say where each part comes from.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/rtl/build/netlist.h"
#include "sim/rtl/build/sources.h"

namespace presil::rtl {

struct Flattened {
  std::string text;
  std::set<std::string> files;  // that it stands for
  TopModule top;
};

// The file and the line that follow such a directive.
struct LineDirective {
  std::string file;
  std::size_t line = 0;
};
std::optional<LineDirective> line_directive_in(std::string_view line);

// `command` is one with which Verilator has accepted the design. Throws Error.
Flattened preprocess(std::vector<std::string> command, const TopModule& top,
                     const PlainNames& names);

// The text for Verilator, which cuts a path at a space in a `line directive too.
std::string with_plain_names(const Flattened& design, PlainNames& names);

}  // namespace presil::rtl
