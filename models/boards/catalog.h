// The boards that come with presil, in share/presil/boards.
#pragma once

#include <string>
#include <vector>

#include "models/boards/board_file.h"

namespace presil {

std::vector<std::string> builtin_boards();

// The built-in board of that name, or else the file. Throws Error.
BoardSource find_board(const std::string& name_or_file);

}  // namespace presil
