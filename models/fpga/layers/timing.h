// How many cycles a layer takes. All of it is assumed: docs/networks.md gives the rule.
#pragma once

#include <cstdint>

#include "models/fpga/operation.h"
#include "models/fpga/params.h"

namespace presil::fpga {

std::uint64_t layer_cycles(const Operation& operation, const Params& params, std::uint32_t latency);

// The most multiply-adds that the layer's engine does in one cycle.
std::uint64_t peak_multiply_adds(const Layer& layer, const ArrayShape& array);

}  // namespace presil::fpga
