// The files in which users say why a mutant cannot change what the design does.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/mutate/verilog/mutant.h"

namespace presil::mutate {

struct Explanation {
  std::string why;
  std::string entry;  // as the file lists the mutant
  std::string where;  // "FILE:LINE"
};

// By the mutant's id.
using Explanations = std::map<std::string, Explanation>;

// Throws Error, with the file and the line.
Explanations read_explanations(const std::vector<std::string>& files);

// How such a file lists the mutant: its id, and then words that are only for the reader.
std::string entry_of(const Mutant& mutant);

}  // namespace presil::mutate
