// How each shape of builtin carries unwritten bytes from its sources to its results.
#pragma once

#include <algorithm>
#include <vector>

#include "models/mlu/core/observer.h"
#include "sim/mlu/checks/shadow.h"

namespace presil::mlu {

// Bytes that hold no written value. They are counted along an access, without its gaps.
struct Hole {
  std::int64_t begin;
  std::int64_t end;
  Shadow::Value origin;
};
using Holes = std::vector<Hole>;

// The same holes in whole elements, counted in elements.
inline void to_elements(Holes& holes, std::int64_t size) {
  for (Hole& hole : holes) hole = {hole.begin / size, (hole.end + size - 1) / size, hole.origin};
}

// Collects a result's holes, given in elements.
class ResultHoles {
 public:
  ResultHoles(Holes& holes, std::int64_t size) : holes_(holes), size_(size) {}

  void add(std::int64_t begin, std::int64_t end, Shadow::Value origin) const {
    if (begin >= end) return;
    if (!holes_.empty() && holes_.back().end == begin * size_ && holes_.back().origin == origin) {
      holes_.back().end = end * size_;
    } else {
      holes_.push_back({begin * size_, end * size_, origin});
    }
  }

 private:
  Holes& holes_;
  std::int64_t size_;
};

inline const Hole* hole_at(const Holes& sorted, std::int64_t element) {
  const auto found = std::ranges::upper_bound(sorted, element, {}, &Hole::end);
  return found != sorted.end() && found->begin <= element ? &*found : nullptr;
}

// From the holes of each access of an operation that has not yet taken effect, those that each
// access that writes will have, in any order. A result that the builtin returns is a hole of
// `returned`. The holes of an operand that has a bit for each element are counted in bits.
struct Flow {
  static constexpr std::size_t max_accesses = 5;
  std::array<Holes, max_accesses> before;
  std::array<Holes, max_accesses> after;
  Holes returned;

  void carry(const Operation& operation, Generation generation);
  // Adds those that an unwritten scalar operand makes.
  void carry_scalar(const Operation& operation, Shadow::Value origin);
  void carry_image(const Operation& operation);
  void carry_tensor(const Operation& operation);
};

}  // namespace presil::mlu
