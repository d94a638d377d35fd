// The rules of docs/networks.md, one element at a time, from the bytes in memory.
#pragma once

#include <cstdint>
#include <vector>

#include "models/fpga/layers/command.h"

namespace presil::fpga::oracle {

// The output before its activation, as rows of Wo N values. It reads only the command's plain
// fields. `memory` is the byte at memory_base.
std::vector<std::vector<float>> layer_values(const LayerCommand& command, const std::byte* memory);

// The bits that are stored for one, with no activation or with leaky ReLU.
std::uint32_t stored(const Layer& layer, float value);

}  // namespace presil::fpga::oracle
