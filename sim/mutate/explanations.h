// The files in which users say why a mutant cannot change what the design does.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/mutate/designs.h"
#include "sim/mutate/outcome.h"

namespace presil::mutate {

struct Explanation {
  std::string why;
  std::string entry;  // as the file lists the mutant
  std::string where;  // "FILE:LINE"
};

// By the mutant's id.
using Explanations = std::map<std::string, Explanation>;

// Leaves out those that do not hold on each of these boards. Throws Error, with the file and the
// line.
Explanations read_explanations(const std::vector<std::string>& files,
                               const std::set<std::string>& boards);

// An explained survivor becomes equivalent. An explained mutant that was caught gets a note.
void apply_explanation(const Explanations& explanations, Verdict& verdict,
                       std::vector<std::string>& notes);

// Adds a note for each entry that names no mutant any more.
void note_stale(const Explanations& explanations, const Designs& designs,
                std::vector<std::string>& notes);

// How such a file lists the mutant: its id, and then words that are only for the reader.
std::string entry_of(const Mutant& mutant);

}  // namespace presil::mutate
