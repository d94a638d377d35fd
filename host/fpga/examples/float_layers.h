// A network's layers in plain fp32 on the CPU, to compare the FPGA's results with.
#pragma once

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

namespace network {

// A feature map, in HWC order.
struct Map {
  int channels;
  int height;
  int width;
  std::vector<float> values = std::vector<float>(static_cast<size_t>(channels) * height * width);

  float& at(int c, int y, int x) { return values[(y * width + x) * channels + c]; }
  [[nodiscard]] float at(int c, int y, int x) const {
    return values[(y * width + x) * channels + c];
  }
};

struct Window {
  int height;
  int width;
  int stride_h = 1;
  int stride_w = 1;
  int pad_h = 0;
  int pad_w = 0;

  [[nodiscard]] int area() const { return height * width; }
  [[nodiscard]] int output_height(int rows) const {
    return (rows + 2 * pad_h - height) / stride_h + 1;
  }
  [[nodiscard]] int output_width(int columns) const {
    return (columns + 2 * pad_w - width) / stride_w + 1;
  }
};

struct BatchNorm {
  float mean;
  float variance;
  float gain;
  float offset;

  [[nodiscard]] float apply(float x) const {
    return (x - mean) / std::sqrt(variance) * gain + offset;
  }
  // Folded into x * scale() + bias().
  [[nodiscard]] float scale() const { return gain / std::sqrt(variance); }
  [[nodiscard]] float bias() const { return offset - mean * scale(); }
};

// With as many groups as channels and filters, it is a depthwise convolution.
struct Convolution {
  int filters;
  int groups;
  Window window;
  bool relu;
  std::vector<float> weights;    // by filter, channel of its group, row and column
  std::vector<BatchNorm> norms;  // one for each filter
};

struct FullyConnected {
  int outputs;
  std::vector<float> weights;  // by the input's channel, row and column, and then by output
  std::vector<float> biases;
};

enum class Pooling { max, average };

// Made-up data. A seed gives the same values with every compiler.
class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  Map map(int channels, int height, int width) {
    return {channels, height, width, values(channels * height * width, 1)};
  }

  Convolution convolution(int channels, int filters, const Window& window, bool relu,
                          int groups = 1) {
    const int inputs = channels / groups * window.area();
    Convolution layer{filters, groups, window, relu, weights(inputs, filters), {}};
    for (int n = 0; n < filters; ++n) {
      layer.norms.push_back({value(0.2F), 1 + value(0.5F), 1 + value(0.3F), value(0.2F)});
    }
    return layer;
  }

  FullyConnected fully_connected(int inputs, int outputs) {
    return {outputs, weights(inputs, outputs), values(outputs, 0.2F)};
  }

 private:
  float value(float limit) { return limit * (static_cast<float>(random_() % 20001) / 10000 - 1); }

  std::vector<float> values(int count, float limit) {
    std::vector<float> result(count);
    for (float& each : result) each = value(limit);
    return result;
  }

  // Their range keeps the outputs about as large as the inputs.
  std::vector<float> weights(int inputs, int outputs) {
    return values(inputs * outputs, std::sqrt(4 / static_cast<float>(inputs)));
  }

  std::mt19937 random_;
};

// Calls visit(position in the window, y, x) for each pixel of a window that is not padding.
template <typename Visit>
void for_each_pixel(const Map& input, const Window& window, int out_y, int out_x, Visit visit) {
  for (int row = 0; row < window.height; ++row) {
    for (int column = 0; column < window.width; ++column) {
      const int y = out_y * window.stride_h - window.pad_h + row;
      const int x = out_x * window.stride_w - window.pad_w + column;
      if (y >= 0 && y < input.height && x >= 0 && x < input.width) {
        visit(row * window.width + column, y, x);
      }
    }
  }
}

// The map whose values are compute(channel, y, x), with a pixel for each position of the window.
template <typename Compute>
Map slide(const Map& input, const Window& window, int channels, Compute compute) {
  Map output{channels, window.output_height(input.height), window.output_width(input.width)};
  for (int y = 0; y < output.height; ++y) {
    for (int x = 0; x < output.width; ++x) {
      for (int c = 0; c < channels; ++c) output.at(c, y, x) = compute(c, y, x);
    }
  }
  return output;
}

struct FloatLayers {
  static Map convolve(const Map& input, const Convolution& layer) {
    const int depth = input.channels / layer.groups;
    const int area = layer.window.area();
    return slide(input, layer.window, layer.filters, [&](int n, int out_y, int out_x) {
      const int first = n / (layer.filters / layer.groups) * depth;
      float sum = 0;
      for_each_pixel(input, layer.window, out_y, out_x, [&](int position, int y, int x) {
        for (int c = 0; c < depth; ++c) {
          sum += input.at(first + c, y, x) * layer.weights[(n * depth + c) * area + position];
        }
      });
      const float result = layer.norms[n].apply(sum);
      return layer.relu ? std::max(result, 0.0F) : result;
    });
  }

  // Padding is left out of a maximum, and counts as 0 in an average.
  static Map pool(const Map& input, Pooling kind, const Window& window) {
    return slide(input, window, input.channels, [&](int c, int out_y, int out_x) {
      float sum = 0;
      float largest = -INFINITY;
      for_each_pixel(input, window, out_y, out_x, [&](int /*position*/, int y, int x) {
        sum += input.at(c, y, x);
        largest = std::max(largest, input.at(c, y, x));
      });
      return kind == Pooling::max ? largest : sum / static_cast<float>(window.area());
    });
  }

  static Map add_relu(Map x, const Map& y) {
    for (size_t i = 0; i < x.values.size(); ++i) {
      x.values[i] = std::max(x.values[i] + y.values[i], 0.0F);
    }
    return x;
  }

  static Map connect(const Map& input, const FullyConnected& layer) {
    Map output{layer.outputs, 1, 1, layer.biases};
    const float* weight = layer.weights.data();
    for (int c = 0; c < input.channels; ++c) {
      for (int y = 0; y < input.height; ++y) {
        for (int x = 0; x < input.width; ++x) {
          for (float& sum : output.values) sum += input.at(c, y, x) * *weight++;
        }
      }
    }
    return output;
  }
};

}  // namespace network
