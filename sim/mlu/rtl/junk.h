// Seeded values for the inputs of a vector unit that mean nothing in a cycle. They are drawn once,
// so that using them costs almost nothing.
#pragma once

#include <array>

#include "sim/rtl/plugin/vector_pins.h"

namespace presil::rtl {

class Junk {
 public:
  explicit Junk(std::uint64_t seed);

  // What follows depends on the seed and that number alone.
  void restart(std::uint64_t operation) { next_ = operation; }

  const Line* line() { return &lines_[next_++ % count]; }
  void scramble(Instruction& instruction) { instruction = instructions_[next_++ % count]; }

 private:
  static constexpr std::size_t count = 32;

  std::array<Line, count> lines_{};
  std::array<Instruction, count> instructions_{};
  std::uint64_t next_ = 0;
};

}  // namespace presil::rtl
