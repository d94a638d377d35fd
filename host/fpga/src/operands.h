// Questions about a call's operands and its activation, which the engines have in common.
#pragma once

#include <initializer_list>

#include "device.h"

namespace paddle_mobile::fpga {

// Throws if the image is too large for any engine.
Layout one_image(const ImageInputArgs& image);

// Whether a format function gave the buffer images of that shape.
bool has_rows_of(const Place& place, const Layout& image);

// A call on the start of a formatted tensor covers all of its images, if they fit in `capacity`
// elements.
size_t images_in(std::initializer_list<Place> places, const Layout& image, size_t capacity);

bool overlap(const Place& a, size_t a_bytes, const Place& b, size_t b_bytes);

// Throws if there is no such activation.
void check(const ActivationArgs& activation);

// For an engine that has only ReLU: whether it is asked for. Throws for another activation.
bool relu_or_nothing(const ActivationArgs& activation, const char* engine);

constexpr ActivationArgs relu_if(bool enabled) { return {enabled ? LEAKYRELU : NONE, 0}; }

// On v2-int8 the arguments can also ask for ReLU with a flag.
template <typename Args>
ActivationArgs activation_of(const Args& args) {
  if constexpr (requires { args.relu_enabled; }) {
    if (args.output.activation.activation_type == NONE) return relu_if(args.relu_enabled);
  }
  return args.output.activation;
}

}  // namespace paddle_mobile::fpga
