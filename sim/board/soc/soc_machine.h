// The boards of the family "soc", for the board's process.
#pragma once

#include "sim/board/drivers/machine.h"
#include "sim/board/soc/description/board_file.h"

namespace presil::soc_board {

// Throws Error, or FinalFinding for what a design does in its reset.
std::unique_ptr<fpga::Machine> make_machine(fpga::Caller& caller);

}  // namespace presil::soc_board
