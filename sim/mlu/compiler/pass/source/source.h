// Puts the markers of markers.h into the code as clang made it, and takes out those that the
// optimiser shows to be needless.
#pragma once

#include <llvm/IR/PassManager.h>

#include "sim/mlu/compiler/pass/source/members.h"

namespace presil::cc {

// junk.cpp: gives each local variable junk at its declaration.
void fill_locals_with_junk(llvm::Function& function, const Members& members);

// mark_source.cpp. `unswitches` says that the optimiser will move branches out of loops.
void mark_source(llvm::Function& function, const Members& members, bool unswitches);

// local_markers.cpp: an access marker on a local variable would keep it in memory, so this turns it
// into a check of the offset alone. Returns whether it changed any.
bool detach_markers_from_locals(llvm::Function& function, const Members& members);

// needless_markers.cpp: removes those that can never give a finding.
void remove_needless_markers(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

}  // namespace presil::cc
