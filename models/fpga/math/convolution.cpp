// A convolution as a product of matrices: each window of the quantised image is a row.
#include <bit>
#include <cstring>
#include <vector>

#include "models/base/matrix/byte_product.h"
#include "models/fpga/math/float_mode.h"
#include "models/fpga/math/layer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/fpga/math/convolution.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

#include "models/base/simd/dispatch.h"
#include "models/fpga/math/layer_output_inl.h"

HWY_BEFORE_NAMESPACE();
namespace presil::fpga::HWY_NAMESPACE {

using WholeBytes = hn::ScalableTag<std::uint8_t>;

constexpr std::size_t byte_lanes = hn::MaxLanes(WholeBytes());
// The windows that are laid out at once fit in the cache, and are enough to pay for packing the
// filters again.
constexpr std::size_t window_block_bytes = 384 << 10;
constexpr std::size_t min_window_block = 96;

struct Workspace {
  matrix::Scratch image, windows, factors, biases, product;
  std::vector<const std::int8_t*> filters;
};

// Both give the product's inputs, and may write a vector past them.

void quantize_row(const std::int16_t* from, std::size_t count, float gain, std::uint8_t* to) {
  const auto quantize = [&](std::size_t at, std::size_t lanes) HWY_ATTR
      __attribute__((always_inline)) {
        const Float scaled = widen(load_first(Halves(), from + at, lanes)) * floats(gain);
        const Int level = nearest_integer(clamp_to_int8(scaled, floats(-127)));
        const auto raised = hn::BitCast(Words(), level + ints(matrix::input_offset));
        const hn::Rebind<std::uint8_t, Floats> bytes;
        hn::StoreU(hn::TruncateTo(bytes, raised), bytes, to + at);
      };
  std::size_t at = 0;
  for (; at + float_lanes <= count; at += float_lanes) quantize(at, float_lanes);
  if (at != count) quantize(at, count - at);
}

void raise_row(const std::uint8_t* from, std::size_t count, std::uint8_t* to) {
  for (std::size_t at = 0; at < count; at += byte_lanes) {
    const auto levels = load_first(WholeBytes(), from + at, std::min(byte_lanes, count - at));
    hn::StoreU(levels + hn::Set(WholeBytes(), matrix::input_offset), WholeBytes(), to + at);
  }
}

// Its rows have no padding.
const std::uint8_t* quantize_image(const Layer& layer, const std::byte* image,
                                   matrix::Scratch& scratch) {
  auto* const quantized = scratch.take<std::uint8_t>(layer.height.size * layer.row());
  const std::size_t pitch_bytes = layer.pitch() * size_of(layer.type);
  for (std::size_t y = 0; y < layer.height.size; ++y) {
    const bool is_between_windows =
        (y + layer.height.padding) % layer.height.stride >= layer.height.window;
    if (is_between_windows) continue;
    const std::byte* const from = image + y * pitch_bytes;
    std::uint8_t* const to = quantized + y * layer.row();
    if (layer.type == Type::int8) {
      raise_row(reinterpret_cast<const std::uint8_t*>(from), layer.row(), to);
    } else {
      quantize_row(reinterpret_cast<const std::int16_t*>(from), layer.row(), layer.image_scale.gain,
                   to);
    }
  }
  return quantized;
}

// These two read and write whole vectors.

HWY_INLINE void copy_vectors(const std::uint8_t* from, std::size_t count, std::uint8_t* to) {
  std::size_t at = 0;
  do {
    hn::StoreU(hn::LoadU(WholeBytes(), from + at), WholeBytes(), to + at);
    asm("");  // keeps the compiler from calling memcpy for a few bytes
    at += byte_lanes;
  } while (at < count);
}

HWY_INLINE void fill_with_zeros(std::uint8_t* begin, const std::uint8_t* end) {
  for (; begin < end; begin += byte_lanes) {
    hn::StoreU(hn::Set(WholeBytes(), matrix::input_offset), WholeBytes(), begin);
    asm("");
  }
}

// A window that meets the padding, or whose group has only some of the channels.
HWY_NOINLINE void gather_in_parts(const Layer& layer, const std::uint8_t* image, std::size_t y,
                                  std::size_t x, std::uint8_t* window) {
  const Range rows = layer.height.taps(y);
  const Range columns = layer.width.taps(x);
  const std::size_t channels = layer.group_channels();
  const std::size_t window_row = layer.width.window * channels;
  const std::size_t pixel_step = layer.channels;
  // With one group, the pixels of a window's row follow one another in the image.
  const std::size_t run_pixels = layer.groups == 1 ? columns.size() : 1;
  std::uint8_t* const end = window + layer.height.window * window_row;
  std::uint8_t* done = window;
  for (std::size_t row = rows.begin; row < rows.end; ++row) {
    const std::uint8_t* from = image + layer.height.input(y, row) * layer.row() +
                               layer.width.input(x, columns.begin) * pixel_step;
    for (std::size_t column = columns.begin; column < columns.end; column += run_pixels) {
      std::uint8_t* const to = window + row * window_row + column * channels;
      fill_with_zeros(done, to);
      copy_vectors(from, run_pixels * channels, to);
      done = to + run_pixels * channels;
      from += pixel_step;
    }
  }
  fill_with_zeros(done, end);
}

// Lays out the windows of those output pixels, `step` bytes apart. `image` points at the group's
// first channel.
void gather_windows(const Layer& layer, const std::uint8_t* image, Range pixels,
                    std::uint8_t* windows, std::size_t step) {
  const std::size_t output_width = layer.width.outputs();
  const std::size_t image_row = layer.row();
  const std::size_t window_row = layer.width.window * layer.channels;
  const std::size_t window_height = layer.height.window;
  const std::size_t column_step = layer.width.stride * layer.channels;
  const Range inner_rows = layer.groups == 1 ? layer.height.inner_outputs() : Range();
  const Range inner_columns = layer.width.inner_outputs();
  for (std::size_t y = pixels.begin / output_width; y * output_width < pixels.end; ++y) {
    const Range in_row = pixels & Range{y * output_width, (y + 1) * output_width};
    const std::size_t end = in_row.end - y * output_width;
    const bool is_inner_row = y >= inner_rows.begin && y < inner_rows.end;
    const std::size_t inner_end = is_inner_row ? std::min(inner_columns.end, end) : 0;
    for (std::size_t x = in_row.begin - y * output_width; x < end;) {
      if (x < inner_columns.begin || x >= inner_end) {
        gather_in_parts(layer, image, y, x++, windows);
        windows += step;
        continue;
      }
      const std::uint8_t* corner =
          image + layer.height.input(y, 0) * image_row + layer.width.input(x, 0) * layer.channels;
      for (; x < inner_end; ++x, corner += column_step, windows += step) {
        for (std::size_t row = 0; row < window_height; ++row) {
          copy_vectors(corner + row * image_row, window_row, windows + row * window_row);
        }
      }
    }
  }
}

// Each set of 32 filters is shuffled in fours. Two neighbours then alternate, 16 elements at a
// time.
void find_filters(const Layer& layer, const std::byte* group,
                  std::vector<const std::int8_t*>& filters) {
  const std::size_t pair_bytes = 2 * layer.padded_depth();
  filters.resize(layer.group_filters());
  for (std::size_t n = 0; n < filters.size(); ++n) {
    const std::size_t in_set = n % filter_count_unit;
    const std::size_t slot = n - in_set + 16 * (in_set / 4 % 2) + 4 * (in_set / 8) + in_set % 4;
    filters[n] = reinterpret_cast<const std::int8_t*>(group) + slot / 2 * pair_bytes +
                 slot % 2 * filter_element_unit;
  }
}

// What turns the sums of a group's filters into results.
struct Coefficients {
  const float* factors;
  const float* biases;
};

// The table has four biases, then their four scales, and so on.
Coefficients read_table(const Layer& layer, const std::byte* table, Workspace& workspace) {
  constexpr std::size_t run = 4;
  const std::size_t count = round_up(layer.group_filters(), run);
  auto* const factors = workspace.factors.take<float>(count);
  auto* const biases = workspace.biases.take<float>(count);
  const float step = layer.image_scale.step * layer.filter_scale.step;
  const hn::FixedTag<float, run> fours;
  const auto* const entries = reinterpret_cast<const float*>(table);
  for (std::size_t n = 0; n < count; n += run) {
    hn::Store(hn::LoadU(fours, entries + 2 * n), fours, biases + n);
    hn::Store(hn::Set(fours, step) * hn::LoadU(fours, entries + 2 * n + run), fours, factors + n);
  }
  return {factors, biases};
}

// `sums` counts its rows from `first_pixel`. `image` points at the group's first output channel.
template <typename Output>
float store_sums(const Layer& layer, Coefficients coefficients, const matrix::Sums& block,
                 std::size_t first_pixel, std::byte* image) {
  const matrix::Sums sums = block;
  const std::size_t width = layer.width.outputs();
  const std::size_t pitch = layer.output_pitch();
  const std::size_t channels = layer.filters;
  const float* const factors = coefficients.factors + sums.first_filter;
  const float* const biases = coefficients.biases + sums.first_filter;
  auto* const first =
      reinterpret_cast<hn::TFromD<typename Output::Tag>*>(image) + sums.first_filter;
  const std::size_t next_block = sums.rows * channels;
  Output output(layer);
  std::size_t y = (first_pixel + sums.first_row) / width;
  std::size_t x = (first_pixel + sums.first_row) % width;
  for (std::size_t row = 0; row < sums.rows; ++row) {
    const auto store = [&](std::size_t n,
                           std::size_t lanes) HWY_ATTR __attribute__((always_inline)) {
      const Float sum =
          hn::ConvertTo(Floats(), hn::LoadU(Ints(), sums.values + row * sums.pitch + n));
      const Float result = sum * hn::Load(Floats(), factors + n) + hn::Load(Floats(), biases + n);
      auto* const to = first + y * pitch + x * channels + n;
      output.store(result, to, lanes);
      __builtin_prefetch(to + next_block, 1, 2);
    };
    std::size_t n = 0;
    for (; n + float_lanes <= sums.filters; n += float_lanes) store(n, float_lanes);
    if (n != sums.filters) store(n, sums.filters - n);
    if (++x == width) {
      x = 0;
      ++y;
    }
  }
  return output.largest();
}

float convolve_group(const Layer& layer, const LayerData& data, const std::uint8_t* quantized,
                     std::size_t group, Workspace& workspace) {
  const std::uint8_t* const image = quantized + group * layer.group_channels();
  std::byte* const output = data.output + group * layer.group_filters() * size_of(layer.type);
  find_filters(layer, data.filters + group * layer.group_filter_bytes(), workspace.filters);
  const Coefficients coefficients =
      read_table(layer, data.table + group * layer.group_table_floats() * sizeof(float), workspace);

  float largest = 0;
  const auto multiply = [&](const std::uint8_t* windows, Range pixels, std::size_t step) {
    const auto take = [&](const matrix::Sums& sums) {
      const float magnitude =
          with_output_of(layer, [&]<typename Output>(std::type_identity<Output>) {
            return store_sums<Output>(layer, coefficients, sums, pixels.begin, output);
          });
      largest = std::max(largest, magnitude);
    };
    matrix::multiply({.inputs = windows,
                      .rows = pixels.size(),
                      .row_step = step,
                      .filters = workspace.filters,
                      .chunk_step = 2 * filter_element_unit,
                      .depth = layer.depth()},
                     workspace.product, std::cref(take));
  };

  const std::size_t pixels = layer.output_pixels();
  const auto is_pointwise = [](const Axis& axis) {
    return axis.window == 1 && axis.stride == 1 && axis.padding == 0;
  };
  if (is_pointwise(layer.height) && is_pointwise(layer.width)) {
    multiply(image, {0, pixels}, layer.channels);
    return largest;
  }
  const std::size_t step = layer.padded_depth();
  const std::size_t most = std::max(min_window_block, window_block_bytes / step);
  const std::size_t blocks = round_up(pixels, most) / most;
  const std::size_t block = round_up(pixels, blocks) / blocks;
  auto* const windows = workspace.windows.take<std::uint8_t>(block * step);
  for (std::size_t first = 0; first < pixels; first += block) {
    const Range part{first, std::min(first + block, pixels)};
    gather_windows(layer, image, part, windows, step);
    multiply(windows, part, step);
  }
  return largest;
}

float convolve_groups(const Layer& layer, const LayerData& data) {
  thread_local Workspace workspace;
  const std::uint8_t* const quantized = quantize_image(layer, data.image, workspace.image);
  float largest = 0;
  for (std::size_t group = 0; group < layer.groups; ++group) {
    largest = std::max(largest, convolve_group(layer, data, quantized, group, workspace));
  }
  return largest;
}

}  // namespace presil::fpga::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace presil::fpga {
PRESIL_SIMD_EXPORT(convolve_groups)
}  // namespace presil::fpga

#if HWY_ONCE
namespace presil::fpga {

static_assert(filter_element_unit == matrix::chunk_elements);
static_assert(max_filter_elements <= matrix::max_depth);

std::uint32_t convolve(const Layer& layer, const LayerData& data) {
  const DefaultFloatMode mode;
  return std::bit_cast<std::uint32_t>(PRESIL_SIMD_DISPATCH(convolve_groups)(layer, data));
}

}  // namespace presil::fpga
#endif
