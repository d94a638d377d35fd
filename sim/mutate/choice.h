// Which mutants a run tries, and in which order.
#pragma once

#include <cstdint>
#include <set>

#include "sim/mutate/designs.h"

namespace presil::mutate {

struct Choice {
  // In an order that follows from the seed, so that the first N are a fair sample.
  std::vector<const Mutant*> mutants;
  std::vector<const Mutant*> in_unused_modules;
};

// Only those in the files that match a pattern, and only those with these ids, if any are given.
// Throws Error if that leaves none.
Choice choose(const Designs& designs, const std::vector<std::string>& file_patterns,
              const std::set<std::string>& ids, std::uint64_t seed);

}  // namespace presil::mutate
