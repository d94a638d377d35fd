// How each shape of builtin carries unwritten bytes from its sources to its results.
#pragma once

#include <vector>

#include "models/mlu/core/observer.h"
#include "sim/mlu_checks/shadow.h"

namespace presil::mlu {

// Bytes that hold no written value. They are counted along an access, without its gaps.
struct Hole {
  std::int64_t begin;
  std::int64_t end;
  Shadow::Value origin;
};
using Holes = std::vector<Hole>;

// From the holes of each access of an operation that has not yet taken effect, those that each
// access that writes will have, in any order. A result that the builtin returns is a hole of
// `returned`.
struct Flow {
  static constexpr std::size_t most_accesses = 5;
  std::array<Holes, most_accesses> before;
  std::array<Holes, most_accesses> after;
  Holes returned;

  void carry(const Operation& operation, Generation generation);
  void carry_tensor(const Operation& operation);
};

}  // namespace presil::mlu
