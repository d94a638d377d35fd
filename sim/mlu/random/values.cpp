#include "sim/mlu/random/values.h"

#include <array>
#include <cstring>

namespace presil::rtl {
namespace {

using mlu::Type;

std::uint32_t random_real(std::uint64_t any, unsigned exponent_bits, unsigned fraction_bits) {
  const std::uint32_t top = (1U << exponent_bits) - 1;
  const std::uint32_t all = (1U << fraction_bits) - 1;
  const std::uint32_t pick = any >> 40 & 0xFF;
  const std::array<std::uint32_t, 8> exponents{pick & top,
                                               pick & top,
                                               top / 2 - 2 + pick % 5,
                                               top / 2 - 13 + pick % 27,
                                               (top / 2 + pick % 34) & top,
                                               pick % 3,
                                               top - pick % 3,
                                               (top / 2 - 26 + pick % 44) & top};
  const std::uint32_t bits = any & all;
  const unsigned cut = (any >> 48 & 0xFF) % fraction_bits;
  const std::array<std::uint32_t, 8> fractions{
      bits, bits, bits >> cut << cut, bits >> cut << cut, bits >> cut, bits | ((1U << cut) - 1),
      0,    all};
  return ((any >> 63) << exponent_bits | exponents[any >> 32 & 7]) << fraction_bits |
         fractions[any >> 35 & 7];
}

std::uint32_t random_integer(std::uint64_t any, unsigned bits) {
  const unsigned cut = (any >> 48 & 0xFF) % bits;
  const std::uint32_t size =
      static_cast<std::uint32_t>(any) >> (32 - bits) >> (any >> 40 & 1 ? 0 : (any >> 41) % bits);
  const std::array<std::uint32_t, 4> sizes{size, size, size >> cut << cut,
                                           (1U << cut) - std::uint32_t(any & 1)};
  return any >> 63 != 0 ? -sizes[any >> 32 & 3] : sizes[any >> 32 & 3];
}

}  // namespace

void fill_random(Random& random, Type type, std::byte* to, std::int64_t count) {
  const std::int64_t size = size_of(type);
  for (std::int64_t i = 0; i < count; ++i) {
    const std::uint32_t bits = type == Type::f32   ? random_real(random(), 8, 23)
                               : type == Type::f16 ? random_real(random(), 5, 10)
                                                   : random_integer(random(), 8 * size);
    std::memcpy(to + i * size, &bits, size);
  }
}

}  // namespace presil::rtl
