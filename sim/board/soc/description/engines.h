// What stands behind each device of a board, and getting that ready before the run starts.
#pragma once

#include "sim/board/soc/description/board_file.h"
#include "sim/session/settings.h"

namespace presil::soc_board {

// Each device gets the run's engine if it can, and else the one thing that it has. `is_chosen` says
// that the user has named the engine; then some device must have it. Throws Error.
void choose_engines(const Description& board, bool is_chosen, Settings& settings);

// Builds each design that has changed, and asks each model for its sockets. Throws Error.
void prepare_engines(const Description& board, Settings& settings);

// Changes with the board file, and with the content of any model or source. It builds each design
// that has changed. Throws Error.
std::string identity_of_engines(const BoardSource& source, bool is_on_model);

// Loads the library in another process. Throws Error.
ModelPorts ports_of_model(const std::string& library);

}  // namespace presil::soc_board
