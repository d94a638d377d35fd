// From the signals that Verilator traces to those that a waveform shows.
#pragma once

#include <set>

#include "traces/waves/header.h"
#include "traces/waves/save_file.h"

namespace presil::rtl {

struct Layout {
  static constexpr waves::Signal left_out = ~waves::Signal{0};

  waves::Header header;
  std::vector<waves::Signal> signals;  // by the traced signal
  std::string top;                     // the top module's name
  // The scopes that hold what was selected, and whether all below each is selected.
  std::set<std::pair<std::string, bool>> scopes;
};

// Drops the scope that Verilator puts around the top module, and what `scopes` does not select.
// Each of those is a pattern for a path, with or without the top module's name. The clock and
// presil's own signals always stay. Throws Error for a pattern that selects nothing.
Layout lay_out(const waves::Header& traced, const std::vector<std::string>& scopes);

// The groups of the save file. Their patterns are given from below the top module.
std::vector<waves::Group> groups_for(const Layout& layout, std::vector<waves::Group> ports,
                                     const std::vector<std::string>& scopes);

}  // namespace presil::rtl
