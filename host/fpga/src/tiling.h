// How the convolution engine cuts up an output row, and when its FIFOs count as full. The host
// works these out for it; they change no result.
#pragma once

#include "layer_commands.h"

namespace paddle_mobile::fpga {

// The output rows that the engine computes in one pass.
inline constexpr uint64_t parallel_rows = board == Board::v2_int8 ? 2 : 3;

struct Tiling {
  uint64_t blocks;
  uint64_t windows;  // in each block but the last
  uint64_t last_windows;
  uint64_t words;  // of one input row of such a block
  uint64_t last_words;
  uint64_t block_step;       // elements from one block to the next
  uint64_t pass_step;        // elements from one pass to the next
  int64_t first_pass_step;   // less the padding above the image
  uint64_t output_slack;     // the padding of an output row, in units of 8 elements
  int64_t filter_threshold;  // -1 for a filter of more than 8192 elements
  uint64_t output_threshold;
};

// Throws if not even one window fits in the engine's image buffer.
Tiling tiling_of(const ConvCommand& command);

}  // namespace paddle_mobile::fpga
