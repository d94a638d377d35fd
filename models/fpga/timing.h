// How many cycles an operation takes: a recurrence over its bursts, shaped like the RTL's DMA.
#pragma once

#include <cstdint>

#include "models/fpga/operation.h"
#include "models/fpga/params.h"

namespace presil::fpga {

// From the command's write to the interrupt, with memory that takes `latency` cycles (at least 1)
// and never stalls. The cost does not grow with the operation's size.
std::uint64_t cycles_of(const Operation& operation, const Params& params, std::uint32_t latency);

}  // namespace presil::fpga
