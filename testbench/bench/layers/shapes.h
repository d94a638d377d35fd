// The layers that the benchmark runs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace presil::bench {

enum class Kind { convolution, max_pooling, average_pooling, depthwise };

// A square window on a square image.
struct LayerShape {
  Kind kind;
  std::int64_t size, channels, filters, window;
  std::int64_t stride = 1;
  std::int64_t padding = window / 2;
  std::int64_t groups = 1;

  [[nodiscard]] std::int64_t output_size() const {
    return (size + 2 * padding - window) / stride + 1;
  }
  [[nodiscard]] std::string name() const;
};

// Layers that are timed together, one after the other. Each has buffers of its own.
struct Case {
  std::string name;
  std::vector<LayerShape> layers;
};

std::vector<Case> convolution_cases();
std::vector<Case> window_cases();

}  // namespace presil::bench
