// `presil random` on an MLU board: random instructions for its vector unit, with no program.
//
// An operation is one instruction, or a stream of short ones that often depend on each other. Its
// events are those of a launch. A copy to the host ends the run, with a digest of all results.
#pragma once

#include "sim/session/reporter.h"

namespace presil::rtl {

// Prints its summary. Throws Error and FinalFinding.
void play_random_instructions(Reporter& reporter);

}  // namespace presil::rtl
