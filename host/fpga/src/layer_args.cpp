// From a layer's tensors to the arguments of its Compute call.
#include <algorithm>
#include <cstring>
#include <type_traits>

#include "fpga/common/pe.h"
#include "layer_commands.h"
#include "layout.h"
#include "operands.h"

namespace paddle_mobile::fpga {
namespace {

using framework::Tensor;
using Owners = std::vector<std::shared_ptr<char>>;

struct Layer {
  Tensor* input;
  Tensor* output;
  Tensor* filter;
  ActivationArgs activation;
  int stride_h;
  int stride_w;
  int padding_h;
  int padding_w;
};

void* adopt(Owners& owners, void* buffer) {
  owners.push_back(std::shared_ptr<char>(static_cast<char*>(buffer), fpga_free));
  return buffer;
}

template <typename T>
T* host_array(Owners& owners, size_t count) {
  const auto array = std::make_shared<T[]>(count);
  owners.emplace_back(array, reinterpret_cast<char*>(array.get()));
  return array.get();
}

void* flushed_copy(Owners& owners, const void* whole, size_t offset, size_t bytes) {
  void* copy = adopt(owners, fpga_malloc(bytes));
  std::memcpy(copy, static_cast<const char*>(whole) + offset, bytes);
  fpga_flush(copy, bytes);
  return copy;
}

// Fills in the window, the input and the output. Throws unless the tensors' shapes agree.
template <typename Args>
Args layer_args(const Layer& layer, size_t groups) {
  const framework::DDim& filter = layer.filter->dims();
  Args args{};
  args.kernel = {static_cast<uint32_t>(filter[3]), static_cast<uint32_t>(filter[2]),
                 static_cast<uint32_t>(layer.stride_w), static_cast<uint32_t>(layer.stride_h)};
  args.image = image_of(*layer.input, map_type);
  args.image.pad_width = layer.padding_w;
  args.image.pad_height = layer.padding_h;
  args.output = {layer.output->data(map_type), layer.output->scale, 0, layer.activation};
  if (args.image.channels != filter[1] * groups) {
    fail("the filters take ", filter[1] * groups, " channels, but the input has ",
         args.image.channels);
  }
  const Geometry shape = geometry_of(args.kernel, args.image, filter[0]);
  Layout expected = shape.output();
  expected.images = layout_of(*layer.input).images;
  if (layout_of(*layer.output) != expected || layer.output->dims()[1] != filter[0]) {
    fail("the layer's output must be ", expected.images, "x", filter[0], "x", shape.y.output(), "x",
         shape.x.output());
  }
  require_place(args.image.address, layout_of(*layer.input).padded() * SizeOfType(map_type),
                "the layer's input, with padded rows");
  require_place(args.output.address, expected.padded() * SizeOfType(map_type),
                "the layer's output, with padded rows");
  return args;
}

// Lists the parts' outputs. If there are several, each gets a buffer and a scale of its own.
void prepare_join(SplitConvArgs& split, const Tensor& output) {
  ConcatArgs& concat = split.concat_arg;
  using Image = std::remove_pointer_t<decltype(concat.images_in)>;
  Layout layout = layout_of(output);
  concat.image_num = split.split_num;
  concat.images_in = host_array<Image>(split.vector_concat_space, split.split_num);
  concat.scales_in = host_array<float*>(split.vector_concat_space, split.split_num);
  concat.channel_num = host_array<uint32_t>(split.vector_concat_space, split.split_num);
  concat.image_out = split.output.address;
  concat.scale_out = split.output.scale_address;
  concat.height = layout.images * layout.height;  // a batch is joined as one tall image
  concat.width = layout.row / split.filter_num;
  for (uint32_t i = 0; i < split.split_num; ++i) {
    ConvArgs& part = split.conv_arg[i];
    if (split.split_num > 1) {
      layout.row = size_t{concat.width} * part.filter_num;
      part.output.address =
          adopt(split.vector_conv_space, fpga_malloc(layout.padded() * SizeOfType(map_type)));
      part.output.scale_address = host_array<float>(split.vector_conv_space, 2);
      describe_buffer(part.output.address, layout, 0);
    }
    concat.images_in[i] = static_cast<Image>(part.output.address);
    concat.scales_in[i] = part.output.scale_address;
    concat.channel_num[i] = part.filter_num;
  }
}

SplitConvArgs split_args(const Layer& layer, int groups, float* bias_scale) {
  const FilterSet all = filter_set(*layer.filter, groups);
  auto whole = layer_args<ConvArgs>(layer, groups);
  whole.group_num = groups;
  whole.filter_scale_address = layer.filter->scale;
  const void* filters = layer.filter->data<int8_t>();
  require_place(filters, all.bytes(), "the packed filters");
  require_place(bias_scale, all.bias_scale_bytes(), "the packed biases and scales");

  SplitConvArgs split{};
  split.split_num = divide_up(all.filters, all.per_command());
  split.group_num = groups;
  split.filter_num = all.filters;
  split.output = whole.output;
  const auto parts = std::make_shared<ConvArgs[]>(split.split_num, whole);
  split.shared_conv_arg = {parts, parts.get()};
  split.conv_arg = parts.get();
  for (uint32_t i = 0; i < split.split_num; ++i) {
    const FilterSet before{i * all.per_command(), all.groups, all.elements};
    const FilterSet own{std::min(all.per_command(), all.filters - before.filters), all.groups,
                        all.elements};
    parts[i].filter_num = own.filters;
    parts[i].filter_address =
        flushed_copy(split.vector_conv_space, filters, before.bytes(), own.bytes());
    parts[i].sb_address = flushed_copy(split.vector_conv_space, bias_scale,
                                       before.bias_scale_bytes(), own.bias_scale_bytes());
  }
  prepare_join(split, *layer.output);
  for (uint32_t i = 0; i < split.split_num; ++i) expand_conv_arg(&parts[i]);

  layer.filter->reset_data_ptr(nullptr);
  fpga_free(bias_scale);
  return split;
}

DWconvArgs depthwise_args(const Layer& layer, float* bias) {
  auto args = layer_args<DWconvArgs>(layer, depthwise_channels(*layer.filter));
  args.sub_conv_num = 1;
  args.filter_address = layer.filter->data<half>();
  args.bias_address = bias;
  plan_depthwise(args);
  adopt(args.vector_dwconv_space, bias);
  return args;
}

}  // namespace

#ifdef PADDLE_MOBILE_FPGA_INT8

void fill_split_arg(SplitConvArgs* arg, Tensor* input, Tensor* out, Tensor* filter,
                    bool relu_enabled, int group_num, int stride_h, int stride_w, int padding_h,
                    int padding_w, float* bs_ptr) {
  *arg = split_args({input, out, filter, {}, stride_h, stride_w, padding_h, padding_w}, group_num,
                    bs_ptr);
  for (uint32_t i = 0; i < arg->split_num; ++i) arg->conv_arg[i].relu_enabled = relu_enabled;
}

void fill_dwconv_arg(DWconvArgs* arg, Tensor* input, Tensor* out, Tensor* filter, bool relu_enabled,
                     int stride_h, int stride_w, int padding_h, int padding_w, float* bias_ptr) {
  *arg = depthwise_args(
      {input, out, filter, relu_if(relu_enabled), stride_h, stride_w, padding_h, padding_w},
      bias_ptr);
}

#else

void fill_split_arg(SplitConvArgs* arg, Tensor* input, Tensor* out, Tensor* filter,
                    ActivationType activation_enable, int16_t leaky_relu_negative_slope,
                    int group_num, int stride_h, int stride_w, int padding_h, int padding_w,
                    float* bs_ptr) {
  const ActivationArgs activation{activation_enable, leaky_relu_negative_slope};
  *arg = split_args({input, out, filter, activation, stride_h, stride_w, padding_h, padding_w},
                    group_num, bs_ptr);
}

void fill_dwconv_arg(DWconvArgs* arg, Tensor* input, Tensor* out, Tensor* filter,
                     ActivationType activation_enable, int16_t leaky_relu_negative_slope,
                     int stride_h, int stride_w, int padding_h, int padding_w, float* bias_ptr) {
  const ActivationArgs activation{activation_enable, leaky_relu_negative_slope};
  *arg = depthwise_args({input, out, filter, activation, stride_h, stride_w, padding_h, padding_w},
                        bias_ptr);
}

#endif

}  // namespace paddle_mobile::fpga
