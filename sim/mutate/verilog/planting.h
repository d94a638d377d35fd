// Puts many mutants into one text, each behind a switch, so that one build serves them all.
#pragma once

#include <map>
#include <set>
#include <string>

#include "sim/mutate/verilog/mutant.h"

namespace presil::mutate {

using NumberedEdits = std::map<unsigned, const Edit*>;

// Each edit takes effect while presil_mutant(NUMBER) is true, which is a function in C++. Every
// line keeps its number.
std::string with_switches(const std::string& text, const NumberedEdits& edits);

// The switches that Verilator's C++ still has. It drops those in code that it does not elaborate.
std::set<unsigned> switches_in(const std::string& code);

}  // namespace presil::mutate
