#pragma once

#include <cstddef>
#include <random>

#include "models/mlu/isa/builtin.h"

namespace presil::rtl {

using Random = std::mt19937_64;

// Bits that favour zeros, subnormals, ties, overflow, infinities, NaN and near neighbours.
void fill_random(Random& random, mlu::Type type, std::byte* to, std::int64_t count);

}  // namespace presil::rtl
