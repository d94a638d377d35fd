// The scale register, worked out apart from any core.
#pragma once

#include "models/fpga/core.h"

namespace presil::fpga {

// Of two values of the register, the one that stands for the larger magnitude.
std::uint64_t scale_of_larger_magnitude(std::uint64_t one, std::uint64_t other);

// As the model computes it, for this operation alone. It changes nothing in memory.
std::uint64_t scale_of(const Operation& operation, MemoryPort& memory);

}  // namespace presil::fpga
