#include "sim/mlu/rtl/junk.h"

#include <random>

namespace presil::rtl {

Junk::Junk(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  for (Line& line : lines_) {
    for (std::uint8_t& byte : line) byte = static_cast<std::uint8_t>(random());
  }
  // A port must get no more bits than it has.
  for (Instruction& instruction : instructions_) {
#define PRESIL_DRAW(name, type, bits) \
  instruction.name = static_cast<type>(random() >> (64 - (bits)));
    PRESIL_VECTOR_INSTRUCTION(PRESIL_DRAW)
#undef PRESIL_DRAW
  }
}

}  // namespace presil::rtl
