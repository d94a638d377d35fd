#include <map>
#include <memory>

#include "testbench/bench/layers/baselines.h"

namespace presil::bench {
namespace {

constexpr std::int64_t lanes = 16;
using Halves = _Float16 __attribute__((vector_size(2 * lanes)));
using Floats = float __attribute__((vector_size(4 * lanes)));

struct Arrays {
  std::vector<Halves> image, output;
  std::vector<Floats> weights;  // the biases come last
};

Floats widen(Halves halves) {
  auto floats = __builtin_convertvector(halves, Floats);
#ifdef __AVX512F__
  asm("" : "+v"(floats));  // or clang would compare fp16 values, one at a time
#endif
  return floats;
}

template <Kind kind, std::int64_t window>
void slide(LayerShape shape, Arrays& arrays) {
  const std::int64_t vectors = shape.channels / lanes;
  const std::int64_t pitch = (shape.size + 2 * shape.padding) * vectors;
  const std::int64_t outputs = shape.output_size();
  const Halves* __restrict const image = arrays.image.data();
  const Floats* __restrict const weights = arrays.weights.data();
  Halves* __restrict output = arrays.output.data();
  for (std::int64_t y = 0; y < outputs; ++y) {
    for (std::int64_t x = 0; x < outputs; ++x) {
      for (std::int64_t c = 0; c < vectors; ++c) {
        const Halves* const corner = image + (y * pitch + x * vectors) * shape.stride + c;
        Floats result{};
        if (kind == Kind::depthwise) result = weights[window * window * vectors + c];
        if (kind == Kind::max_pooling) result = widen(*corner);
#pragma unroll
        for (std::int64_t tap = 0; tap < window * window; ++tap) {
          const Floats value = widen(corner[tap / window * pitch + tap % window * vectors]);
          if (kind == Kind::max_pooling && tap != 0) result = value > result ? value : result;
          if (kind == Kind::average_pooling) result += value;
          if (kind == Kind::depthwise) result += value * weights[tap * vectors + c];
        }
        if (kind == Kind::average_pooling) result *= 1.0F / (window * window);
        if (kind == Kind::depthwise) result = result > Floats{} ? result : Floats{};
        *output++ = __builtin_convertvector(result, Halves);
      }
    }
  }
}

}  // namespace

std::function<void()> bare_windows(const LayerShape& shape) {
  using enum Kind;
  const std::map<std::pair<Kind, std::int64_t>, void (*)(LayerShape, Arrays&)> loops{
      {{max_pooling, 2}, slide<max_pooling, 2>},
      {{max_pooling, 3}, slide<max_pooling, 3>},
      {{average_pooling, 3}, slide<average_pooling, 3>},
      {{average_pooling, 7}, slide<average_pooling, 7>},
      {{depthwise, 3}, slide<depthwise, 3>},
      {{depthwise, 5}, slide<depthwise, 5>}};
  const std::int64_t vectors = shape.channels / lanes;
  const std::int64_t padded = shape.size + 2 * shape.padding;
  const auto arrays = std::make_shared<Arrays>();
  arrays->image.assign(padded * padded * vectors, Halves{} + 1);
  arrays->output.resize(shape.output_size() * shape.output_size() * vectors);
  arrays->weights.assign((shape.window * shape.window + 1) * vectors, Floats{} + 0.25F);
  return [=, loop = loops.at({shape.kind, shape.window})] { loop(shape, *arrays); };
}

}  // namespace presil::bench
