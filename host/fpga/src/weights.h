// How much room the engines' weights take.
#pragma once

#include "board.h"
#include "device.h"

namespace paddle_mobile::fpga {

inline constexpr size_t filter_element_unit = 16;  // a filter's elements are padded to this
inline constexpr size_t filter_unit = 32;          // a group's filters are padded to this
inline constexpr size_t bias_scale_unit = 8;       // and its biases and scales to this
inline constexpr size_t depthwise_bias_unit = 16;

// The filters of one convolution command, or of a whole layer.
struct FilterSet {
  size_t filters = 0;
  size_t groups = 1;
  size_t elements = 0;  // of one filter

  [[nodiscard]] size_t per_group() const { return filters / groups; }
  [[nodiscard]] size_t padded_elements() const { return align(elements, filter_element_unit); }
  [[nodiscard]] size_t padded_filters() const { return groups * align(per_group(), filter_unit); }
  [[nodiscard]] size_t bytes() const { return padded_filters() * padded_elements(); }
  [[nodiscard]] size_t biases() const { return groups * align(per_group(), bias_scale_unit); }
  [[nodiscard]] size_t bias_scale_bytes() const { return 2 * biases() * sizeof(float); }

  // The most filters of this length that the engine holds at once.
  [[nodiscard]] size_t capacity() const;
  // The filters in each command but the last. A grouped layer is never split.
  [[nodiscard]] size_t per_command() const;
};

// Both throw unless the filters divide into the groups, and are short enough for the engine.
FilterSet filter_set(size_t filters, int64_t groups, size_t elements);
FilterSet filter_set(const framework::Tensor& filter, int groups);

// Throws unless the tensor has the dimensions of a depthwise filter, and the board can use one.
size_t depthwise_channels(const framework::Tensor& filter);
size_t depthwise_filter_bytes(size_t channels, size_t window_elements);
size_t depthwise_bias_bytes(size_t channels);

// Throws on v2-int8, where the format of depthwise weights is not known.
void require_depthwise_engine();

}  // namespace paddle_mobile::fpga
