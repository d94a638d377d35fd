// The engines' computations on whole operands. Each writes the output's rows, and returns the
// largest magnitude in them as fp32 bits.
#pragma once

#include <cstdint>
#include <span>

#include "models/fpga/operation.h"

namespace presil::fpga {

// For the engines whose output element comes from the same element of each input.
std::uint32_t compute_elementwise(const Operation& operation,
                                  std::span<const std::byte* const> inputs, std::byte* output);

std::uint32_t compute_layer(const Operation& operation, std::span<const std::byte* const> inputs,
                            std::byte* output);

}  // namespace presil::fpga
