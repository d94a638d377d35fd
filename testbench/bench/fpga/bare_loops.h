// The machine's limit for each operation: a SIMD loop compiled for this processor, which computes
// no scale and no time, and rounds as it likes.
#pragma once

#include <cstddef>

namespace presil::bench {

enum class Loop {
  fp16_to_fp16,
  fp16_to_fp32,
  fp32_to_fp16,
  fp32_to_fp32,
  int8_to_fp16,
  add_fp16,
  add_int8
};

// In the order of the driver's ActivationType. The curves are as exact as fp16 needs.
enum class Curve { none, leaky_relu, sigmoid, tanh, softmax };

// The arrays are aligned to 64 bytes, and have room for `count` rounded up to 64. With `streaming`
// the stores bypass the cache. The int8 add has no curve.
void bare_loop(Loop loop, Curve curve, const void* x, const void* y, void* out, std::size_t count,
               bool streaming);

}  // namespace presil::bench
