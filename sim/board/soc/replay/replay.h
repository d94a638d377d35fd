// Gives a recording's accesses and data to the devices of a board of the family "soc", and checks
// what they write and what their registers give.
//
// The devices may be faster or slower than the recorded ones. Each action of the CPU waits for its
// recorded time, and until the devices have done all that the recording had done by then.
#pragma once

#include <string>

#include "sim/session/reporter.h"

namespace presil::soc_board {

// Prints its summary. Throws Error or FinalFinding.
void replay(const std::string& path, Reporter& reporter);

}  // namespace presil::soc_board
