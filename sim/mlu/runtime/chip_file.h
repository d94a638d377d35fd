// Reads the board files of the MLU family.
#pragma once

#include <vector>

#include "models/boards/board_file.h"
#include "models/mlu/isa/chip.h"

namespace presil::mlu {

// Both throw Error.
Chip read_chip(const BoardSource& source);
std::vector<Chip> builtin_chips();

}  // namespace presil::mlu
