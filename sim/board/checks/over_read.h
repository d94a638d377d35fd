// The C library's string functions load whole vectors, and so bytes that they were not asked for.
#pragma once

#include <cstdint>

namespace presil::fpga {

// Which bytes of a vector load does the code at `pc` depend on?
enum class Meant {
  all,
  first,    // at least its first
  unknown,  // perhaps none, if it goes on from bytes that it did want
};

// The furthest that such a load lies beyond the last wanted byte.
inline constexpr std::uint64_t longest_over_read = 256;

Meant meant_by(std::uintptr_t pc);

}  // namespace presil::fpga
