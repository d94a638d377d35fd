// A small residual network with seeded weights. It classifies an image on the FPGA a number of
// times, and compares the scores with those of the same network in fp32 on the CPU.
#include <cstdio>
#include <cstdlib>

#include "float_layers.h"
#include "fpga_layers.h"

namespace network {
namespace {

constexpr int image_size = 64;
constexpr int classes = 10;
constexpr double lowest_cosine = 0.999;

// A square window, with the padding that keeps the image's size at a stride of 1.
Window square(int size, int stride = 1) { return {size, size, stride, stride, size / 2, size / 2}; }

// Two convolutions, added to their input. A block that widens the map also halves its size.
template <typename Layers, typename Value>
Value residual_block(Layers& layers, Generator& weights, Value input, int channels, int filters) {
  const int stride = filters == channels ? 1 : 2;
  Value x = layers.convolve(input, weights.convolution(channels, filters, square(3, stride), true));
  x = layers.convolve(x, weights.convolution(filters, filters, square(3), false));
  if (stride != 1) {
    input = layers.convolve(input, weights.convolution(channels, filters, square(1, 2), false));
  }
  return layers.add_relu(x, input);
}

// The network, for either FloatLayers or FpgaLayers.
template <typename Layers, typename Value>
Value scores_of(Layers& layers, Value x) {
  Generator weights(1);
  x = layers.convolve(x, weights.convolution(3, 32, square(7, 2), true));    // 32 x 32 x 32
  x = layers.pool(x, Pooling::max, square(3, 2));                            // 32 x 16 x 16
  x = residual_block(layers, weights, x, 32, 32);                            // 32 x 16 x 16
  x = residual_block(layers, weights, x, 32, 64);                            // 64 x 8 x 8
  x = layers.convolve(x, weights.convolution(64, 64, square(3), true, 64));  // depthwise
  x = layers.convolve(x, weights.convolution(64, 128, square(1), true));     // 128 x 8 x 8
  x = layers.pool(x, Pooling::average, {8, 8});                              // 128 x 1 x 1
  return layers.connect(x, weights.fully_connected(128, classes));
}

std::vector<float> scores_on_fpga(const Map& image, long inferences) {
  FpgaLayers layers(image.channels, image.height, image.width);
  const FpgaLayers::Tensor* scores = layers.fetch(scores_of(layers, layers.input()));
  for (long i = 0; i < inferences; ++i) layers.infer(image);
  return {scores->data<float>(), scores->data<float>() + classes};
}

double dot(const std::vector<float>& a, const std::vector<float>& b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += double{a[i]} * b[i];
  return sum;
}

long top_class(const std::vector<float>& scores) {
  return std::max_element(scores.begin(), scores.end()) - scores.begin();
}

bool agree(long inferences) {
  const Map image = Generator(2).map(3, image_size, image_size);
  const std::vector<float> actual = scores_on_fpga(image, inferences);
  FloatLayers reference;
  const std::vector<float> expected = scores_of(reference, image).values;
  const double cosine =
      dot(actual, expected) / std::sqrt(dot(actual, actual) * dot(expected, expected));
  std::printf("ran a residual network on a 3x%dx%d image %ld time%s\n", image_size, image_size,
              inferences, inferences == 1 ? "" : "s");
  std::printf("top class: %ld on the FPGA, %ld in fp32 on the CPU\n", top_class(actual),
              top_class(expected));
  std::printf("cosine of their %d scores: %.5f\n", classes, cosine);
  return cosine >= lowest_cosine && top_class(actual) == top_class(expected);
}

}  // namespace
}  // namespace network

int main(int argc, char** argv) {
  char* rest = nullptr;
  const long inferences = argc > 1 ? std::strtol(argv[1], &rest, 10) : 1;
  if (argc > 2 || inferences < 1 || (rest != nullptr && *rest != '\0')) {
    std::fputs("usage: residual_network [NUMBER OF INFERENCES]\n", stderr);
    return 2;
  }
  try {
    paddle_mobile::fpga::open_device();
    const bool agreed = network::agree(inferences);
    paddle_mobile::fpga::close_device();
    return agreed ? 0 : 1;
  } catch (const paddle_mobile::Error& error) {
    std::fprintf(stderr, "residual_network: %s\n", error.what());
    return 1;
  }
}
