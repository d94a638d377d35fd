// What a layer costs with no simulator. Each function returns the work, ready to be timed.
#pragma once

#include <functional>

#include "testbench/bench/layers/shapes.h"

namespace presil::bench {

// oneDNN on one thread, with its weights already in its own layout. A convolution goes from uint8
// to uint8, with a bias, a scale for each filter and ReLU. oneDNN has no fp16 on processors, so the
// other kinds are in fp32, or in int8 if `is_int8`.
std::function<void()> onednn_layer(const LayerShape& shape, bool is_int8);

// A SIMD loop for this processor and that size of window, on an fp16 image that has been padded. It
// computes no scale. The channels are a multiple of 16.
std::function<void()> bare_windows(const LayerShape& shape);

}  // namespace presil::bench
