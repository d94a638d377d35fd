// Pooling and depthwise convolution: each output comes from one channel of its window.
#include <bit>
#include <limits>

#include "models/base/matrix/scratch.h"
#include "models/fpga/math/float_mode.h"
#include "models/fpga/math/layer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/fpga/math/windows.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

#include "models/base/simd/dispatch.h"
#include "models/fpga/math/layer_output_inl.h"

HWY_BEFORE_NAMESPACE();
namespace presil::fpga::HWY_NAMESPACE {

// A reducer starts a vector of channels, adds each pixel of the window to it, and finishes it. The
// `tap` counts a window's pixels row by row.

struct Maximum {
  HWY_INLINE Maximum(const Layer& /*layer*/, const LayerData& /*data*/) {}

  static HWY_INLINE Float start(std::size_t /*channel*/) {
    return floats(-std::numeric_limits<float>::infinity());
  }
  static HWY_INLINE Float add(Float best, hn::Vec<Halves> pixel, std::size_t /*tap*/,
                              std::size_t /*channel*/) {
    return larger(widen(pixel), best);
  }
  static HWY_INLINE Float finish(Float best) { return best; }
};

class Average {
 public:
  HWY_INLINE Average(const Layer& layer, const LayerData& /*data*/)
      : factor_(layer.type == Type::int8 ? floats(std::bit_cast<float>(layer.factor))
                                         : half_constant(layer.factor)) {}

  static HWY_INLINE Float start(std::size_t /*channel*/) { return floats(0); }
  template <typename Pixel>
  static HWY_INLINE Float add(Float sum, Pixel pixel, std::size_t /*tap*/,
                              std::size_t /*channel*/) {
    return sum + widen(pixel);
  }
  [[nodiscard]] HWY_INLINE Float finish(Float sum) const { return sum * factor_; }

 private:
  Float factor_;
};

class Depthwise {
 public:
  Depthwise(const Layer& layer, const LayerData& data)
      : pitch_(round_up(layer.channels, float_lanes)) {
    thread_local matrix::Scratch scratch;
    auto* const widened = scratch.take<float>((1 + layer.window_pixels()) * pitch_);
    biases_ = widened;
    weights_ = widened + pitch_;
    widen_channels(data.table, layer.channels, widened);
    for (std::size_t tap = 0; tap < layer.window_pixels(); ++tap) {
      widen_channels(data.filters + tap * layer.filter_pitch() * size_of(Type::fp16),
                     layer.channels, widened + (1 + tap) * pitch_);
    }
  }

  [[nodiscard]] HWY_INLINE Float start(std::size_t channel) const {
    return hn::Load(Floats(), biases_ + channel);
  }
  // The product is exact, so a fused multiply-add gives the same bits as a separate one.
  [[nodiscard]] HWY_INLINE Float add(Float sum, hn::Vec<Halves> pixel, std::size_t tap,
                                     std::size_t channel) const {
    return hn::MulAdd(widen(pixel), hn::Load(Floats(), weights_ + tap * pitch_ + channel), sum);
  }
  static HWY_INLINE Float finish(Float sum) { return sum; }

 private:
  static void widen_channels(const std::byte* from, std::size_t count, float* to) {
    const auto* const halves = reinterpret_cast<const std::int16_t*>(from);
    for (std::size_t at = 0; at < count; at += float_lanes) {
      const auto loaded = load_first(Halves(), halves + at, std::min(float_lanes, count - at));
      hn::Store(widen(loaded), Floats(), to + at);
    }
  }

  std::size_t pitch_;
  const float* biases_;
  const float* weights_;
};

// The maximum of int8 needs no floats, and so takes whole vectors of bytes. It is its own output.
class ByteMaximum {
 public:
  using Tag = hn::ScalableTag<std::int8_t>;
  using Levels = hn::Vec<Tag>;

  HWY_INLINE explicit ByteMaximum(const Layer& /*layer*/) {}
  HWY_INLINE ByteMaximum(const Layer& /*layer*/, const LayerData& /*data*/) {}

  static HWY_INLINE Levels start(std::size_t /*channel*/) { return hn::Set(Tag(), -127); }
  static HWY_INLINE Levels add(Levels best, Levels pixel, std::size_t /*tap*/,
                               std::size_t /*channel*/) {
    return hn::Max(best, pixel);
  }
  static HWY_INLINE Levels finish(Levels best) { return best; }

  // The lanes after `count` were loaded as zeros.
  HWY_INLINE void store(Levels levels, std::int8_t* to, std::size_t count) {
    largest_ = hn::Max(largest_, hn::Abs(levels));
    store_first(levels, Tag(), to, count);
  }
  [[nodiscard]] HWY_INLINE float largest() const {
    std::array<std::int8_t, hn::MaxLanes(Tag())> lanes;
    hn::StoreU(largest_, Tag(), lanes.data());
    return std::ranges::max(lanes);
  }

 private:
  Levels largest_ = hn::Zero(Tag());
};

template <typename Reducer, typename Output>
HWY_NOINLINE float slide(const Layer& given, const LayerData& data) {
  using Tag = typename Output::Tag;
  using Element = hn::TFromD<Tag>;
  constexpr std::size_t lanes = hn::MaxLanes(Tag());
  const Layer layer =
      given;  // the compiler cannot tell that a vector's store leaves the other alone
  const std::size_t channels = layer.channels;
  const std::size_t pitch = layer.pitch();
  const std::size_t output_height = layer.height.outputs();
  const std::size_t output_width = layer.width.outputs();
  const std::size_t output_pitch = layer.output_pitch();
  const auto* const image = reinterpret_cast<const Element*>(data.image);
  auto* const result = reinterpret_cast<Element*>(data.output);
  const Reducer reducer(layer, data);
  Output output(layer);

  for (std::size_t y = 0; y < output_height; ++y) {
    const Range rows = layer.height.taps(y);
    for (std::size_t x = 0; x < output_width; ++x) {
      const Range columns = layer.width.taps(x);
      // Several vectors side by side, each with `count` channels.
      const auto reduce = [&]<std::size_t vectors>(std::size_t first, std::size_t count) HWY_ATTR
          __attribute__((always_inline)) {
            std::array<decltype(reducer.start(0)), vectors> sums;
#pragma unroll
            for (std::size_t i = 0; i < vectors; ++i) sums[i] = reducer.start(first + i * lanes);
            for (std::size_t row = rows.begin; row < rows.end; ++row) {
#pragma nounroll
              for (std::size_t column = columns.begin; column < columns.end; ++column) {
                const Element* const pixel = image + layer.height.input(y, row) * pitch +
                                             layer.width.input(x, column) * channels;
#pragma unroll
                for (std::size_t i = 0; i < vectors; ++i) {
                  const std::size_t channel = first + i * lanes;
                  sums[i] = reducer.add(sums[i], load_first(Tag(), pixel + channel, count),
                                        row * layer.width.window + column, channel);
                }
              }
            }
            Element* const to = result + y * output_pitch + x * channels + first;
#pragma unroll
            for (std::size_t i = 0; i < vectors; ++i) {
              output.store(reducer.finish(sums[i]), to + i * lanes, count);
            }
          };
      std::size_t channel = 0;
      const auto reduce_while_whole = [&]<std::size_t vectors>() HWY_ATTR
          __attribute__((always_inline)) {
            for (; channel + vectors * lanes <= channels; channel += vectors * lanes) {
              reduce.template operator()<vectors>(channel, lanes);
            }
          };
      reduce_while_whole.template operator()<4>();
      reduce_while_whole.template operator()<2>();
      if (channel + lanes <= channels) reduce_while_whole.template operator()<1>();
      if (channel != channels) reduce.template operator()<1>(channel, channels - channel);
    }
  }
  return output.largest();
}

float slide_any(const Layer& layer, const LayerData& data) {
  return with_output_of(layer, [&]<typename Output>(std::type_identity<Output>) {
    if (layer.kind == LayerKind::average_pooling) return slide<Average, Output>(layer, data);
    if constexpr (std::is_same_v<Output, ByteOutput>) {
      return slide<ByteMaximum, ByteMaximum>(layer, data);
    } else {
      return layer.kind == LayerKind::depthwise ? slide<Depthwise, Output>(layer, data)
                                                : slide<Maximum, Output>(layer, data);
    }
  });
}

}  // namespace presil::fpga::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace presil::fpga {
PRESIL_SIMD_EXPORT(slide_any)
}  // namespace presil::fpga

#if HWY_ONCE
namespace presil::fpga {

std::uint32_t reduce_windows(const Layer& layer, const LayerData& data) {
  const DefaultFloatMode mode;
  return std::bit_cast<std::uint32_t>(PRESIL_SIMD_DISPATCH(slide_any)(layer, data));
}

}  // namespace presil::fpga
#endif
