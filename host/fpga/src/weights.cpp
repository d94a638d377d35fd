// Filters, biases and scales in the forms that the engines read.
#include "weights.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>

#include "fpga/common/pe.h"
#include "layout.h"

namespace paddle_mobile::fpga {
namespace {

using framework::Tensor;

constexpr size_t filter_memory_depth = 2048;  // units of elements, for each of 32 filters
constexpr size_t max_filters = 2048;
constexpr float int8_limit = 127;

Buffer zeroed(size_t bytes) {
  Buffer buffer(fpga_malloc(bytes), fpga_free);
  std::memset(buffer.get(), 0, bytes);
  return buffer;
}

// The array may be on the heap, where its length cannot be checked.
void check_array(const float* array, int64_t count, const char* role) {
  if (array == nullptr || count < 1) fail(role, " must not be null or empty");
  if (find_place(array).address != nullptr) require_place(array, count * sizeof(float), role);
}

void check_dimensions(const Tensor& filter) {
  if (filter.dims().size() != 4 || filter.numel() == 0) {
    fail("a filter has 4 dimensions, none of which is 0");
  }
}

std::span<const float> weights_of(const Tensor& filter) {
  const auto count = static_cast<size_t>(filter.numel());
  require_place(filter.data<float>(), count * sizeof(float), "the filter's weights");
  return {filter.data<float>(), count};
}

void replace_weights(Tensor* filter, Buffer packed, size_t bytes, kTypeId_t type) {
  fpga_flush(packed.get(), bytes);
  filter->reset_data_ptr(packed.release());
  filter->set_type(type);
}

void replace_array(float** array, Buffer packed, size_t bytes) {
  fpga_flush(packed.get(), bytes);
  fpga_free(*array);
  *array = static_cast<float*>(packed.release());
}

int8_t quantize(float weight, float factor) {
  if (!std::isfinite(weight)) fail("a filter has the weight ", weight);
  if (weight == 0) return 0;  // the factor of a filter of zeros is infinite
  const float value = std::clamp(weight * factor, -int8_limit, int8_limit);
  return static_cast<int8_t>(value + std::copysign(0.5F, value));
}

// Of every 32 filters, runs of 4 go in turn to the first and the second 16 slots.
size_t slot_of(size_t filter) {
  const size_t run = filter % filter_unit / 4;
  return filter / filter_unit * filter_unit + run % 2 * 16 + run / 2 * 4 + filter % 4;
}

// Slots are stored in pairs, which alternate every 16 elements.
size_t byte_of(size_t slot, size_t element, size_t padded_elements) {
  constexpr size_t unit = filter_element_unit;
  return slot / 2 * 2 * padded_elements + element / unit * 2 * unit + slot % 2 * unit +
         element % unit;
}

// Element i of filter n, counted in CHW order, is weight n * filter_step + i * element_step. Every
// split but the last is a multiple of 32 filters, so splits need no padding between them.
void pack_filters(Tensor* filter, const FilterSet& set, float max_value, size_t filter_step,
                  size_t element_step) {
  if (!std::isfinite(max_value) || max_value < 0) {
    fail("a filter's largest magnitude cannot be ", max_value);
  }
  const std::span<const float> weights = weights_of(*filter);
  const auto channels = static_cast<size_t>(filter->dims()[1]);
  const size_t pixels = set.elements / channels;
  const size_t group_slots = set.padded_filters() / set.groups;
  const float factor = int8_limit / max_value;
  Buffer buffer = zeroed(set.bytes());
  auto* packed = static_cast<int8_t*>(buffer.get());
  for (size_t n = 0; n < set.filters; ++n) {
    const size_t slot = slot_of(n / set.per_group() * group_slots + n % set.per_group());
    for (size_t channel = 0; channel < channels; ++channel) {
      for (size_t pixel = 0; pixel < pixels; ++pixel) {
        const float weight = weights[n * filter_step + (channel * pixels + pixel) * element_step];
        packed[byte_of(slot, pixel * channels + channel, set.padded_elements())] =
            quantize(weight, factor);
      }
    }
  }
  replace_weights(filter, std::move(buffer), set.bytes(), kTypeId_t::int8);
  filter->scale[0] = max_value / int8_limit;
  filter->scale[1] = factor;
}

// Returns the number of filters, which the output must have as its channels.
int matching_channels(const Tensor& filter, const Tensor& output) {
  check_dimensions(filter);
  layout_of(output);
  if (output.dims()[1] != filter.dims()[0]) {
    fail("there are ", filter.dims()[0], " filters for ", output.dims()[1], " output channels");
  }
  return static_cast<int>(filter.dims()[0]);
}

}  // namespace

size_t FilterSet::capacity() const {
  const size_t depth = padded_elements() / filter_element_unit;
  return std::min(filter_memory_depth / depth * filter_unit, max_filters);
}

size_t FilterSet::per_command() const {
  return groups > 1 ? filters : std::min(filters, capacity());
}

FilterSet filter_set(size_t filters, int64_t groups, size_t elements) {
  constexpr size_t longest = filter_memory_depth * filter_element_unit;
  if (groups < 1 || filters == 0 || filters % groups != 0) {
    fail(filters, " filters do not divide into ", groups, " groups");
  }
  if (elements == 0 || elements > longest) {
    fail("a filter has 1 to ", longest, " elements, not ", elements);
  }
  return {filters, static_cast<size_t>(groups), elements};
}

FilterSet filter_set(const Tensor& filter, int groups) {
  check_dimensions(filter);
  return filter_set(filter.dims()[0], groups, filter.numel() / filter.dims()[0]);
}

size_t depthwise_channels(const Tensor& filter) {
  require_depthwise_engine();
  check_dimensions(filter);
  if (filter.dims()[1] != 1) fail("a depthwise filter has 1 channel, not ", filter.dims()[1]);
  return filter.dims()[0];
}

size_t depthwise_filter_bytes(size_t channels, size_t window_elements) {
  return window_elements * row_pitch(channels) * sizeof(half);
}

size_t depthwise_bias_bytes(size_t channels) {
  return align(channels, depthwise_bias_unit) * sizeof(half);
}

void require_depthwise_engine() {
  if (board == Board::v2_int8) fail("depthwise convolution is not offered on v2-int8");
}

float filter_find_max(Tensor* filter) {
  float largest = 0;
  for (const float weight : weights_of(*filter)) largest = std::max(largest, std::abs(weight));
  return largest;
}

int get_plit_num(Tensor* filter) {
  const FilterSet set = filter_set(*filter, 1);
  return static_cast<int>(divide_up(set.filters, set.per_command()));
}

int get_filter_num_per_div(Tensor* filter, int group_num) {
  const FilterSet set = filter_set(*filter, group_num);
  return static_cast<int>(set.per_command() / set.groups);
}

int get_aligned_filter_element_num(int chw) {
  if (chw < 0) fail("a filter cannot have ", chw, " elements");
  return static_cast<int>(align(chw, filter_element_unit));
}

void format_filter(Tensor* filter, float max_value, int group_num) {
  const FilterSet set = filter_set(*filter, group_num);
  pack_filters(filter, set, max_value, set.elements, 1);
}

void format_fc_filter(Tensor* filter, float max_value) {
  const FilterSet set = filter_set(*filter, 1);
  pack_filters(filter, set, max_value, 1, set.filters);
}

void format_dwconv_filter(Tensor* filter, float* scale_ptr) {
  const size_t channels = depthwise_channels(*filter);
  check_array(scale_ptr, static_cast<int64_t>(channels), "the depthwise scales");
  const std::span<const float> weights = weights_of(*filter);
  const size_t pixels = weights.size() / channels;
  const size_t pitch = row_pitch(channels);
  const size_t bytes = depthwise_filter_bytes(channels, pixels);
  Buffer buffer = zeroed(bytes);
  auto* packed = static_cast<half*>(buffer.get());
  for (size_t channel = 0; channel < channels; ++channel) {
    for (size_t pixel = 0; pixel < pixels; ++pixel) {
      packed[pixel * pitch + channel] =
          fp32_2_fp16(weights[channel * pixels + pixel] * scale_ptr[channel]);
    }
  }
  replace_weights(filter, std::move(buffer), bytes, kTypeId_t::fp16);
}

// The table alternates between 4 biases and their 4 scales.
void format_bias_scale_array(float** bias_scale_array, int element_num_per_division, int num) {
  constexpr size_t run = 4;
  const float* values = *bias_scale_array;
  check_array(values, 2 * int64_t{num}, "the biases and scales");
  if (element_num_per_division < 1) fail("a split or a group must have at least 1 filter");
  const auto filters = static_cast<size_t>(num);
  const auto per_division = static_cast<size_t>(element_num_per_division);
  const size_t padded = align(per_division, bias_scale_unit);
  const size_t bytes = 2 * divide_up(filters, per_division) * padded * sizeof(float);
  Buffer buffer = zeroed(bytes);
  for (size_t n = 0; n < filters; ++n) {
    const size_t entry = n / per_division * padded + n % per_division;
    float* bias = static_cast<float*>(buffer.get()) + entry / run * 2 * run + entry % run;
    bias[0] = values[n];
    bias[run] = values[filters + n];
  }
  replace_array(bias_scale_array, std::move(buffer), bytes);
}

void format_bias_array(float** bias_array, int num) {
  check_array(*bias_array, num, "the depthwise biases");
  const size_t bytes = depthwise_bias_bytes(num);
  Buffer buffer = zeroed(bytes);
  std::transform(*bias_array, *bias_array + num, static_cast<half*>(buffer.get()), fp32_2_fp16);
  replace_array(bias_array, std::move(buffer), bytes);
}

void format_conv_data(Tensor* filter, Tensor* ofm, float** bs_ptr, int group) {
  const int filters = matching_channels(*filter, *ofm);
  format_filter(filter, filter_find_max(filter), group);
  format_bias_scale_array(bs_ptr, get_filter_num_per_div(filter, group), filters);
  format_output(ofm, map_type);
}

void format_dwconv_data(Tensor* filter, Tensor* ofm, float* scale_ptr, float** bias_ptr) {
  const int channels = matching_channels(*filter, *ofm);
  format_dwconv_filter(filter, scale_ptr);
  format_bias_array(bias_ptr, channels);
  format_output(ofm, map_type);
}

}  // namespace paddle_mobile::fpga
