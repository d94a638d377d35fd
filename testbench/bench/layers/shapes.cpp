#include "testbench/bench/layers/shapes.h"

#include <fmt/core.h>

#include <array>

namespace presil::bench {
namespace {

using enum Kind;

std::vector<LayerShape> resnet50_convolutions() {
  std::vector<LayerShape> layers{{convolution, 224, 3, 64, 7, 2}};
  std::int64_t size = 56;
  std::int64_t channels = 64;
  std::int64_t narrow = 64;
  for (const int blocks : {3, 4, 6, 3}) {
    for (int block = 0; block < blocks; ++block) {
      const std::int64_t stride = block == 0 && narrow != 64 ? 2 : 1;
      if (block == 0) layers.push_back({convolution, size, channels, 4 * narrow, 1, stride});
      layers.push_back({convolution, size, channels, narrow, 1});
      layers.push_back({convolution, size, narrow, narrow, 3, stride});
      size /= stride;
      channels = 4 * narrow;
      layers.push_back({convolution, size, narrow, channels, 1});
    }
    narrow *= 2;
  }
  layers.push_back({convolution, 1, 2048, 1000, 1});
  return layers;
}

std::vector<LayerShape> mobilenet(Kind kind) {
  std::vector<LayerShape> layers{{convolution, 224, 3, 32, 3, 2}};
  std::int64_t size = 112;
  std::int64_t channels = 32;
  for (const std::int64_t filters :
       {64, 128, 128, 256, 256, 512, 512, 512, 512, 512, 512, 1024, 1024}) {
    const std::int64_t stride = filters != channels && filters != 64 ? 2 : 1;
    layers.push_back({depthwise, size, channels, channels, 3, stride});
    size /= stride;
    layers.push_back({convolution, size, channels, filters, 1});
    channels = filters;
  }
  layers.push_back({convolution, 1, 1024, 1000, 1});
  std::erase_if(layers, [&](const LayerShape& layer) { return layer.kind != kind; });
  return layers;
}

std::vector<Case> with_singles(std::vector<Case> cases, const std::vector<LayerShape>& singles) {
  for (const LayerShape& layer : singles) cases.push_back({layer.name(), {layer}});
  return cases;
}

}  // namespace

std::string LayerShape::name() const {
  constexpr std::array names{"", "max ", "average ", "depthwise "};
  return fmt::format("{}{}x{}/{}, {}x{}x{} to {}{}", names.at(std::size_t(kind)), window, window,
                     stride, channels, size, size, filters,
                     groups == 1 ? "" : fmt::format(", {} groups", groups));
}

std::vector<Case> convolution_cases() {
  return with_singles({{"ResNet-50, all 54", resnet50_convolutions()},
                       {"MobileNet v1, all 15", mobilenet(convolution)}},
                      {{convolution, 224, 3, 64, 7, 2},
                       {convolution, 56, 64, 256, 1},
                       {convolution, 56, 256, 64, 1},
                       {convolution, 56, 64, 64, 3},
                       {convolution, 14, 256, 256, 3},
                       {convolution, 7, 512, 512, 3},
                       {convolution, 1, 2048, 1000, 1},
                       // These are in neither network.
                       {convolution, 35, 48, 96, 5},
                       {convolution, 73, 80, 192, 3, 1, 0},
                       {convolution, 101, 24, 144, 1},
                       {convolution, 19, 300, 126, 3},
                       {convolution, 28, 256, 256, 3, 1, 1, 4},
                       {convolution, 32, 16, 16, 3}});
}

std::vector<Case> window_cases() {
  return with_singles({{"MobileNet v1, all 13 depthwise", mobilenet(depthwise)}},
                      {{max_pooling, 112, 64, 64, 3, 2},
                       {average_pooling, 7, 2048, 2048, 7, 1, 0},
                       // These are in neither network.
                       {max_pooling, 104, 128, 128, 2, 2, 0},
                       {average_pooling, 35, 288, 288, 3},
                       {depthwise, 75, 144, 144, 3},
                       {depthwise, 28, 240, 240, 5}});
}

}  // namespace presil::bench
