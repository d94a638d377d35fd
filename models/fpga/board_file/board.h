// From a board's file to its parameters.
#pragma once

#include "models/boards/board_file.h"
#include "models/fpga/params.h"

namespace presil::fpga {

// Throws Error, naming the file and the line.
Params parse_board(const BoardSource& source);

}  // namespace presil::fpga
