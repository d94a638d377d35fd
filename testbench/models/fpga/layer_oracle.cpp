#include "testbench/models/fpga/layer_oracle.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>

#include "testbench/models/fpga/oracle.h"

namespace presil::fpga::oracle {
namespace {

using Index = std::int64_t;

Index align(Index count, Index unit) { return (count + unit - 1) / unit * unit; }

struct Line {
  explicit Line(const Axis& axis)
      : size(Index(axis.size)),
        window(Index(axis.window)),
        stride(Index(axis.stride)),
        padding(Index(axis.padding)) {}

  Index size, window, stride, padding;
  Index outputs = (size + 2 * padding - window) / stride + 1;
};

class Reference {
 public:
  Reference(const LayerCommand& command, const std::byte* memory)
      : command_(command), memory_(memory) {
    const Index pitch = align(width_.size * channels_, Index(layer_.row_alignment));
    for (Index y = 0; y < height_.size; ++y) {
      for (Index i = 0; i < width_.size * channels_; ++i) {
        const float value = read(command.image, layer_.type, y * pitch + i);
        image_.push_back(layer_.kind == LayerKind::convolution ? quantized(value) : value);
      }
    }
  }

  [[nodiscard]] std::vector<std::vector<float>> rows() const {
    std::vector<std::vector<float>> rows(height_.outputs);
    for (Index y = 0; y < height_.outputs; ++y) {
      for (Index x = 0; x < width_.outputs; ++x) {
        for (Index n = 0; n < Index(layer_.filters); ++n) {
          rows[y].push_back(layer_.kind == LayerKind::convolution ? convolution(y, x, n)
                                                                  : one_channel(y, x, n));
        }
      }
    }
    return rows;
  }

 private:
  [[nodiscard]] float read(std::uint64_t address, Type type, Index index) const {
    std::uint32_t bits = 0;
    std::memcpy(&bits, memory_ + (address - memory_base) + index * size_of(type), size_of(type));
    return static_cast<float>(decode(type, bits));
  }

  [[nodiscard]] float quantized(float value) const {
    if (layer_.type == Type::int8) return value;
    const float scaled = value * layer_.image_scale.gain;
    return std::isnan(scaled) ? 0 : std::clamp(std::nearbyint(scaled), -127.0F, 127.0F);
  }

  // Calls visit(the pixel's number in the window, its channels) for those that lie on the image.
  template <typename Visit>
  void for_window(Index y, Index x, Visit visit) const {
    for (Index row = 0; row < height_.window; ++row) {
      for (Index column = 0; column < width_.window; ++column) {
        const Index top = y * height_.stride + row - height_.padding;
        const Index left = x * width_.stride + column - width_.padding;
        if (top < 0 || top >= height_.size || left < 0 || left >= width_.size) continue;
        visit(row * width_.window + column, &image_[(top * width_.size + left) * channels_]);
      }
    }
  }

  [[nodiscard]] float convolution(Index y, Index x, Index filter) const {
    const auto groups = Index(layer_.groups);
    const Index filters = Index(layer_.filters) / groups;
    const Index channels = channels_ / groups;
    const Index group = filter / filters;
    const Index n = filter % filters;
    const Index depth = align(height_.window * width_.window * channels, 16);
    // The driver fills slot s with this filter of its set.
    Index slot = n / 32 * 32;
    while (slot % 16 / 4 * 8 + slot % 4 + slot / 16 % 2 * 4 != n % 32) ++slot;
    const auto* const weights = reinterpret_cast<const std::int8_t*>(
        memory_ + (command_.filters - memory_base) + group * align(filters, 32) * depth);
    Index sum = 0;
    for_window(y, x, [&](Index pixel, const float* values) {
      for (Index c = 0; c < channels; ++c) {
        const Index k = pixel * channels + c;
        sum += Index(values[group * channels + c]) *
               weights[2 * depth * (slot / 2) + 32 * (k / 16) + 16 * (slot % 2) + k % 16];
      }
    });
    const Index entry = group * 2 * align(filters, 8) + 8 * (n / 4) + n % 4;
    float factor = read(command_.table, Type::fp32, entry + 4);
    if (layer_.type == Type::fp16) factor *= layer_.image_scale.step * layer_.filter_scale.step;
    return static_cast<float>(sum) * factor + read(command_.table, Type::fp32, entry);
  }

  [[nodiscard]] float one_channel(Index y, Index x, Index c) const {
    float result = 0;
    if (layer_.kind == LayerKind::max_pooling) {
      result = -std::numeric_limits<float>::infinity();
      for_window(y, x, [&](Index, const float* values) { result = std::max(result, values[c]); });
    } else if (layer_.kind == LayerKind::average_pooling) {
      for_window(y, x, [&](Index, const float* values) { result += values[c]; });
      const Type factor = layer_.type == Type::int8 ? Type::fp32 : Type::fp16;
      result *= static_cast<float>(decode(factor, layer_.factor));
    } else {
      const Index pitch = align(channels_, Index(layer_.row_alignment));
      result = read(command_.table, Type::fp16, c);
      for_window(y, x, [&](Index pixel, const float* values) {
        result += values[c] * read(command_.filters, Type::fp16, pixel * pitch + c);
      });
    }
    return result;
  }

  const LayerCommand& command_;
  const std::byte* memory_;
  const Layer& layer_ = command_.layer;
  Line height_{layer_.height};
  Line width_{layer_.width};
  Index channels_ = Index(layer_.channels);
  std::vector<float> image_;
};

}  // namespace

std::vector<std::vector<float>> layer_values(const LayerCommand& command, const std::byte* memory) {
  return Reference(command, memory).rows();
}

std::uint32_t stored(const Layer& layer, float value) {
  if (layer.type == Type::int8) {
    const float lowest = layer.activation == Activation::none ? -127 : 0;
    if (std::isnan(value)) return 0;
    return static_cast<int>(std::clamp(std::round(value), lowest, 127.0F)) & 0xFF;
  }
  if (std::isnan(value)) return 0x7E00;
  return exact({Mode::fp32_to_fp16, layer.activation, layer.slope},
               std::bit_cast<std::uint32_t>(value), 0);
}

}  // namespace presil::fpga::oracle
