// The computation of the engines whose output element comes from the same element of each input.
#pragma once

#include <cstdint>
#include <span>

#include "models/fpga/operation.h"

namespace presil::fpga {

std::uint32_t compute_elementwise(const Operation& operation,
                                  std::span<const std::byte* const> inputs, std::byte* output);

}  // namespace presil::fpga
