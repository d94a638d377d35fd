#pragma once

#include <string>

#include "models/boards/board_file.h"

namespace presil::cli {

// Has the board's family check the file, and returns its summary. Throws Error.
std::string check_board(const BoardSource& source);

}  // namespace presil::cli
