// The kinds of bug, and where each applies. docs/measuring-a-suite.md lists them.
#pragma once

#include <string_view>
#include <vector>

#include "sim/mutate/verilog/mutant.h"

namespace presil::mutate {

// Takes a design's flattened text. No edit changes a width, and none changes a condition that
// parameters decide, so the code that such a condition turns off stays off.
std::vector<Edit> find_edits(std::string_view text);

}  // namespace presil::mutate
