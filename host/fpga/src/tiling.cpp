#include "tiling.h"

#include <algorithm>

namespace paddle_mobile::fpga {
namespace {

constexpr uint64_t word_elements = board == Board::v2_int8 ? 32 : 16;
constexpr uint64_t buffer_words = board == Board::v2_int8 ? 256 : 2048;

uint64_t words_for(const Geometry& shape, uint64_t windows) {
  return row_pitch(shape.x.span(windows) * shape.channels) / word_elements + 1;
}

// The most windows whose rows fit in the buffer, made even. As in the original, a row that has just
// one window too many counts as fitting.
uint64_t windows_per_block(const Geometry& shape) {
  const uint64_t all = shape.x.output();
  uint64_t windows = 0;
  while (windows < all && words_for(shape, windows + 1) * shape.y.window <= buffer_words) ++windows;
  if (windows + 1 == all) windows = all;
  if (windows == 0) {
    fail("a window of ", shape.y.window, "x", shape.x.window, " over ", shape.channels,
         " channels does not fit in the convolution engine's image buffer");
  }
  return windows == 1 ? 1 : windows / 2 * 2;
}

int64_t filter_threshold(const FilterSet& filters) {
  constexpr uint64_t fifo_elements = 8192;
  constexpr int64_t highest = 510;
  return std::min(static_cast<int64_t>(fifo_elements / filters.padded_elements()) - 1, highest);
}

uint64_t output_threshold(const FilterSet& filters) {
  constexpr uint64_t fifo_values = 1024;
  constexpr uint64_t margin = 2;
  return std::max(fifo_values / align(filters.filters, 4), margin) - margin;
}

}  // namespace

Tiling tiling_of(const ConvCommand& command) {
  const Geometry& shape = command.shape;
  const uint64_t windows = windows_per_block(shape);
  const uint64_t blocks = divide_up(shape.x.output(), windows);
  const uint64_t last_windows = shape.x.output() - (blocks - 1) * windows;
  const uint64_t pass_step = parallel_rows * shape.y.stride * shape.pitch();
  return {.blocks = blocks,
          .windows = windows,
          .last_windows = last_windows,
          .words = words_for(shape, windows),
          .last_words = words_for(shape, last_windows),
          .block_step = windows * shape.window_step(),
          .pass_step = pass_step,
          .first_pass_step =
              static_cast<int64_t>(pass_step) - static_cast<int64_t>(shape.y.pad * shape.pitch()),
          .output_slack = (shape.output_pitch() - shape.output().row) / 8,
          .filter_threshold = filter_threshold(command.filters),
          .output_threshold = output_threshold(command.filters)};
}

}  // namespace paddle_mobile::fpga
