// One layer of a network: what the convolution, pooling or depthwise engine computes for one
// command. docs/networks.md states the rules.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "models/base/strided.h"
#include "models/fpga/math/function.h"

namespace presil::fpga {

enum class LayerKind { convolution, max_pooling, average_pooling, depthwise };

inline constexpr auto layer_kind_names =
    std::to_array<std::string_view>({"convolution", "max pooling", "average pooling", "depthwise"});

constexpr std::string_view name_of(LayerKind kind) {
  return layer_kind_names[static_cast<std::size_t>(kind)];
}

// The format of a convolution's filters and of its table.
inline constexpr std::uint64_t filter_element_unit = 16;
inline constexpr std::uint64_t filter_count_unit = 32;
inline constexpr std::uint64_t table_count_unit = 8;
inline constexpr std::uint64_t max_filter_elements = 1 << 15;

// How a window moves down an image, or along it. The padding is on both sides.
struct Axis {
  std::uint64_t size = 1;
  std::uint64_t window = 1;
  std::uint64_t stride = 1;
  std::uint64_t padding = 0;

  [[nodiscard]] std::uint64_t outputs() const { return (size + 2 * padding - window) / stride + 1; }

  // The positions in that output's window that lie on the image. It may be empty.
  [[nodiscard]] Range taps(std::uint64_t output) const {
    const std::uint64_t start = output * stride;
    const auto from_start = [&](std::uint64_t edge) { return edge - std::min(edge, start); };
    return Range{from_start(padding), from_start(padding + size)} & Range{0, window};
  }
  // The outputs whose windows do not meet the padding.
  [[nodiscard]] Range inner_outputs() const {
    if (size + padding < window) return {};
    return {round_up(padding, stride) / stride, (size + padding - window) / stride + 1};
  }
  // Where a position in a window lies on the image.
  [[nodiscard]] std::uint64_t input(std::uint64_t output, std::uint64_t tap) const {
    return output * stride + tap - padding;
  }
};

// A tensor's scale pair.
struct Scale {
  float step = 1;  // M/127
  float gain = 1;  // 127/M
};

struct Layer {
  LayerKind kind = LayerKind::convolution;
  Type type = Type::fp16;  // of the image and the output: fp16 or int8
  Axis height, width;
  std::uint64_t channels = 1;
  std::uint64_t filters = 1;  // the output's channels
  std::uint64_t groups = 1;
  std::uint64_t row_alignment = 16;  // in elements

  Activation activation = Activation::none;  // int8 takes leaky_relu as plain ReLU
  std::uint16_t slope = 0;                   // fp16
  Scale image_scale, filter_scale;           // of an fp16 convolution
  std::uint32_t factor = 0;                  // of an average: fp16, or fp32 for int8

  // These count elements.
  [[nodiscard]] std::uint64_t row() const { return width.size * channels; }
  [[nodiscard]] std::uint64_t pitch() const { return round_up(row(), row_alignment); }
  [[nodiscard]] std::uint64_t output_row() const { return width.outputs() * filters; }
  [[nodiscard]] std::uint64_t output_pitch() const { return round_up(output_row(), row_alignment); }
  [[nodiscard]] std::uint64_t window_pixels() const { return height.window * width.window; }
  [[nodiscard]] std::uint64_t output_pixels() const { return height.outputs() * width.outputs(); }

  // Of a convolution. The padded ones are as memory holds them.
  [[nodiscard]] std::uint64_t group_channels() const { return channels / groups; }
  [[nodiscard]] std::uint64_t group_filters() const { return filters / groups; }
  [[nodiscard]] std::uint64_t depth() const { return window_pixels() * group_channels(); }
  [[nodiscard]] std::uint64_t padded_depth() const {
    return round_up(depth(), filter_element_unit);
  }
  [[nodiscard]] std::uint64_t group_filter_bytes() const {
    return round_up(group_filters(), filter_count_unit) * padded_depth();
  }
  [[nodiscard]] std::uint64_t group_table_floats() const {
    return 2 * round_up(group_filters(), table_count_unit);
  }

  // Of a depthwise filter, from one pixel of its window to the next.
  [[nodiscard]] std::uint64_t filter_pitch() const { return round_up(channels, row_alignment); }

  // A pooling's comparisons or additions count too.
  [[nodiscard]] std::uint64_t multiply_adds() const {
    return output_pixels() * filters * (kind == LayerKind::convolution ? depth() : window_pixels());
  }
};

// The pointers need no alignment, and the output overlaps none of the others.
struct LayerData {
  const std::byte* image;
  const std::byte* filters;  // not for pooling
  const std::byte* table;    // a convolution's biases and scales, or a depthwise layer's biases
  std::byte* output;
};

// Each writes the elements of the output's rows, and returns their largest magnitude, NaN aside, as
// fp32 bits. The bits are the same on every host, in any floating-point mode.
std::uint32_t convolve(const Layer& layer, const LayerData& data);
std::uint32_t reduce_windows(const Layer& layer, const LayerData& data);  // the other kinds

}  // namespace presil::fpga
