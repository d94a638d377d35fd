#include "operands.h"

#include "board.h"

namespace paddle_mobile::fpga {

Layout one_image(const ImageInputArgs& image) {
  const Layout layout{1, image.height, size_t{image.channels} * image.width};
  if (layout.height != 0 && layout.row > UINT32_MAX / layout.height) {
    fail("an image of ", image.channels, "x", image.height, "x", image.width, " is too large");
  }
  return layout;
}

bool has_rows_of(const Place& place, const Layout& image) {
  return place.layout.images > 0 && place.layout.row == image.row &&
         place.layout.height == image.height;
}

size_t images_in(std::initializer_list<Place> places, const Layout& image, size_t capacity) {
  for (const Place& place : places) {
    if (has_rows_of(place, image) && place.offset == 0 && place.layout.padded() <= capacity) {
      return place.layout.images;
    }
  }
  return 1;
}

bool overlap(const Place& a, size_t a_bytes, const Place& b, size_t b_bytes) {
  const auto a_start = reinterpret_cast<uintptr_t>(a.address);
  const auto b_start = reinterpret_cast<uintptr_t>(b.address);
  return a_start < b_start + b_bytes && b_start < a_start + a_bytes;
}

void check(const ActivationArgs& activation) {
  if (static_cast<unsigned>(activation.activation_type) > SOFTMAX) {
    fail("there is no activation ", static_cast<int>(activation.activation_type));
  }
}

bool relu_or_nothing(const ActivationArgs& activation, const char* engine) {
  const bool relu =
      activation.activation_type == LEAKYRELU && activation.leaky_relu_negative_slope == 0;
  if (!relu && activation.activation_type != NONE) {
    fail("the ", engine, " has ReLU and no other activation");
  }
  return relu;
}

}  // namespace paddle_mobile::fpga
