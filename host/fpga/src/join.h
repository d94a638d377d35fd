// Joins the parts of a split convolution on the CPU.
#pragma once

#include "fpga/common/fpga_common.h"

namespace paddle_mobile::fpga {

// Puts the parts' channels side by side, and flushes the result.
void join(const ConcatArgs& args);

}  // namespace paddle_mobile::fpga
