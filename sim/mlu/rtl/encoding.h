// A builtin as an instruction of the vector unit. The numbers are those of vector_pkg.sv.
#pragma once

#include <optional>

#include "models/mlu/isa/builtin.h"
#include "models/mlu/isa/chip.h"
#include "sim/rtl/plugin/vector_pins.h"

namespace presil::rtl {

// The unit's addresses and counts are below this.
inline constexpr std::int64_t word_limit = 1 << 24;

// An operand in the host's memory.
struct Extent {
  std::int64_t begin = 0;
  std::int64_t bytes = 0;  // 0 if there is none

  [[nodiscard]] bool overlaps(const Extent& other) const {
    return bytes != 0 && other.bytes != 0 && begin < other.begin + other.bytes &&
           other.begin < begin + bytes;
  }
};

struct Encoded {
  Instruction instruction;  // without its addresses
  Extent dst, a, b;
  std::uint64_t elements = 0;  // that pass through the lanes
};

// Nothing if the unit lacks the operation, or cannot take these operands: a size is too large, or
// the result would overwrite a source before that is read.
std::optional<Encoded> encode(const mlu::Builtin& builtin, const mlu::Arguments& call,
                              mlu::Generation generation);

// Of the operation's code, for a builtin that the unit has: "add", "max-pool".
std::string_view name_of_code(const mlu::Builtin& builtin);

// Works on bit patterns, 32 bits to a lane.
bool is_bitwise(const mlu::Builtin& builtin);

}  // namespace presil::rtl
