// What clang's code calls to round a scalar to bfloat16. GCC 12's runtime library lacks these.
#include <bit>
#include <cmath>
#include <cstdint>

namespace {

// The result is the low half of a vector register, as a float's bits are.
float nearest(std::uint32_t bits) {
  const bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
  return std::bit_cast<float>((is_nan ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

}  // namespace

extern "C" float __truncsfbf2(float value) { return nearest(std::bit_cast<std::uint32_t>(value)); }

// Rounds to odd first, so that the second rounding meets no false tie.
extern "C" float __truncdfbf2(double value) {
  const auto single = static_cast<float>(value);
  auto bits = std::bit_cast<std::uint32_t>(single);
  if (std::abs(single) > std::abs(value)) --bits;
  return nearest(single == value ? bits : bits | 1);
}
