#include "testbench/bench/fpga/bare_loops.h"

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace presil::bench {
namespace {

template <typename T, int Lanes>
using Vector __attribute__((vector_size(Lanes * sizeof(T)))) = T;

using Half = _Float16;

// Volatile, as the engine's are not known when it is compiled.
volatile float const0 = 1;
volatile float const1 = 0.5;

// 1 / (1 + 2^t), from a cubic for the fraction of t.
template <int Lanes>
[[gnu::always_inline]] Vector<float, Lanes> logistic(Vector<float, Lanes> t) {
  using Floats = Vector<float, Lanes>;
  using Ints = Vector<std::int32_t, Lanes>;
  t = t > 100 ? 100 : t;
  t = t < -100 ? -100 : t;
  const Floats rounded = t + 0x1.8p23F;
  const Floats f = t - (rounded - 0x1.8p23F);
  const Floats power = ((0.05517F * f + 0.24261F) * f + 0.69326F) * f + 0.99993F;
  return 1 / (1 + std::bit_cast<Floats>(std::bit_cast<Ints>(power) +
                                        (std::bit_cast<Ints>(rounded) << 23)));
}

template <Curve curve, int Lanes>
[[gnu::always_inline]] Vector<float, Lanes> activate(Vector<float, Lanes> v, float slope) {
  constexpr float log2_e = 1.442695F;
  if constexpr (curve == Curve::leaky_relu) {
    return v < 0 ? slope * v : v;
  } else if constexpr (curve == Curve::sigmoid) {
    return logistic<Lanes>(-log2_e * v);
  } else if constexpr (curve == Curve::tanh) {
    return __builtin_elementwise_abs(v) < 0x1p-5F ? v : 1 - 2 * logistic<Lanes>(2 * log2_e * v);
  } else if constexpr (curve == Curve::softmax) {
    const auto partners = [&]<int... lane>(std::integer_sequence<int, lane...>) {
      return __builtin_shufflevector(v, v, (lane ^ 1)...);
    };
    return logistic<Lanes>(log2_e * (partners(std::make_integer_sequence<int, Lanes>()) - v));
  } else {
    return v;
  }
}

// Each step stores a whole cache line.
template <typename In, typename Out, Curve curve, bool adds = false>
void sweep(const void* x, const void* y, void* out, std::size_t count, bool streaming) {
  constexpr int lanes = 64 / sizeof(Out);
  using Floats = Vector<float, lanes>;
  using Ints = Vector<std::int32_t, lanes>;
  using Outs = Vector<Out, lanes>;
  const auto* p = static_cast<const Vector<In, lanes>*>(x);
  const auto* q = static_cast<const Vector<In, lanes>*>(y);
  auto* results = static_cast<Outs*>(out);
  const float a = const0;
  const float b = const1;
  const auto step = [&](std::size_t i) __attribute__((always_inline)) {
    if constexpr (std::is_same_v<Out, std::int8_t>) {
      const Ints sum = __builtin_convertvector(p[i], Ints) + __builtin_convertvector(q[i], Ints);
      const Floats t = b * __builtin_convertvector(sum, Floats);
      const Ints k = __builtin_convertvector(
          t + __builtin_elementwise_copysign(Floats() + 0.49999997F, t), Ints);
      return __builtin_convertvector(
          __builtin_elementwise_max(__builtin_elementwise_min(k, Ints() + 127), Ints() - 127),
          Outs);
    } else if constexpr (std::is_same_v<In, Out> && curve == Curve::none && !adds) {
      return p[i];
    } else {
      Floats v = __builtin_convertvector(p[i], Floats);
      // Times a, or clang would compare and negate as fp16, one lane at a time.
      if constexpr (adds || curve != Curve::none) v *= a;
      if constexpr (adds) v += b * __builtin_convertvector(q[i], Floats);
      return __builtin_convertvector((activate<curve, lanes>(v, b)), Outs);
    }
  };
  const std::size_t steps = (count + lanes - 1) / lanes;
  if (streaming) {
    for (std::size_t i = 0; i < steps; ++i) __builtin_nontemporal_store(step(i), results + i);
  } else {
    for (std::size_t i = 0; i < steps; ++i) results[i] = step(i);
  }
}

// Indexed by Loop.
template <Curve curve>
constexpr std::array sweeps{sweep<Half, Half, curve>,
                            sweep<Half, float, curve>,
                            sweep<float, Half, curve>,
                            sweep<float, float, curve>,
                            sweep<std::int8_t, Half, curve>,
                            sweep<Half, Half, curve, true>,
                            sweep<std::int8_t, std::int8_t, Curve::none, true>};

}  // namespace

void bare_loop(Loop loop, Curve curve, const void* x, const void* y, void* out, std::size_t count,
               bool streaming) {
  using enum Curve;
  static constexpr std::array all{sweeps<none>, sweeps<leaky_relu>, sweeps<sigmoid>, sweeps<tanh>,
                                  sweeps<softmax>};
  all[std::size_t(curve)][std::size_t(loop)](x, y, out, count, streaming);
}

}  // namespace presil::bench
