// Matches the variables of two waveforms by name, however each file splits its buses.
#pragma once

#include <array>

#include "traces/waves/header.h"

namespace presil::waves {

struct Selection {
  std::array<std::string, 2> roots;  // names are taken from below this scope of each file
  std::vector<std::string> only;     // patterns, as for selects(); none selects all
  std::vector<std::string> ignored;
};

// A value that both files hold. Each has it as these signals, leftmost bits first.
struct Pair {
  std::array<std::vector<Signal>, 2> parts;
  std::vector<std::string> names;  // several, if they are aliases in both files
  Shape shape;
};

struct Pairing {
  std::vector<Pair> pairs;
  std::array<std::vector<std::string>, 2> alone;  // the names that only this file has
  std::vector<std::string> misfits;               // "bus: 8 bits and 16 bits"
};

// Throws Error for a root or an `only` pattern that matches nothing.
Pairing pair_up(const std::array<const Header*, 2>& headers, const Selection& selection);

}  // namespace presil::waves
