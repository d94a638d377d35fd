// From the caller's arguments to commands for the convolution, pooling and depthwise engines.
#include "layer_commands.h"

#include <algorithm>
#include <array>

#include "fpga/common/pe.h"
#include "join.h"
#include "operands.h"

namespace paddle_mobile::fpga {
namespace {

constexpr size_t element_size = SizeOfType(map_type);
constexpr uint64_t max_extent = 0xFFFF;  // of a window, a stride or padding; keeps sums in 64 bits

void check(const Axis& axis) {
  if (axis.input == 0) fail("the layer's input is empty");
  if (axis.window == 0 || axis.stride == 0 ||
      std::max({axis.window, axis.stride, axis.pad}) > max_extent) {
    fail("a window and a stride are 1 to ", max_extent, ", and padding is 0 to ", max_extent);
  }
  if (axis.window > axis.input + 2 * axis.pad) {
    fail("a window of ", axis.window, " does not fit in ", axis.input, " with padding ", axis.pad);
  }
}

size_t bytes_of(const Layout& image) { return image.padded() * element_size; }

template <typename Args>
LayerCommand plan_layer(const Args& args, size_t output_channels) {
  fpga::check(args.output.activation);
  const Geometry shape = geometry_of(args.kernel, args.image, output_channels);
  return {shape,
          require_place(args.image.address, bytes_of(shape.input()),
                        "the layer's input, with padded rows"),
          require_place(args.output.address, bytes_of(shape.output()),
                        "the layer's output, with padded rows"),
          args.image.scale_address,
          args.output.scale_address,
          activation_of(args)};
}

ConvCommand plan_conv(const ConvArgs& args) {
  const DeconvTxParm& transposed = args.deconv_tx_param;
  if (transposed.deconv_en != 0 || transposed.sub_conv_num != 0 || transposed.omit_size != 0 ||
      transposed.out_addr_offset != 0) {
    fail("transposed convolution is not offered; deconv_tx_param must be 0");
  }
  const LayerCommand layer = plan_layer(args, args.filter_num);
  const Geometry& shape = layer.shape;
  if (args.group_num == 0 || shape.channels % args.group_num != 0) {
    fail(shape.channels, " channels do not divide into ", args.group_num, " groups");
  }
  const FilterSet filters =
      filter_set(args.filter_num, args.group_num,
                 shape.y.window * shape.x.window * (shape.channels / args.group_num));
  if (filters.per_group() > filters.capacity()) {
    fail("the engine holds ", filters.capacity(), " filters of this length, not ",
         filters.per_group(), "; fill_split_arg splits a layer that has no groups");
  }
  if (map_type == kTypeId_t::fp16 &&
      (layer.input_scale == nullptr || args.filter_scale_address == nullptr)) {
    fail("a convolution needs the scales of its input and of its filter");
  }
  return {
      layer, filters, require_place(args.filter_address, filters.bytes(), "the packed filters"),
      require_place(args.sb_address, filters.bias_scale_bytes(), "the packed biases and scales"),
      args.filter_scale_address};
}

PoolCommand plan_pool(const PoolingArgs& args) {
  if (args.mode != 0 && args.mode != 1) {
    fail("a pooling's mode is 0 for the maximum or 1 for the average, not ", args.mode);
  }
  const LayerCommand layer = plan_layer(args, args.image.channels);
  const Geometry& shape = layer.shape;
  if (args.mode == 0 && (shape.y.pad >= shape.y.window || shape.x.pad >= shape.x.window)) {
    fail("max pooling needs less padding than its window, or a window has no values");
  }
  if (board != Board::v1 && board != Board::v2 && layer.activation.activation_type != NONE) {
    fail("pooling takes no activation on this board");
  }
  return {layer, args.mode == 1, args.kernel_reciprocal};
}

size_t batch_size(const LayerCommand& command) {
  const Layout input = command.shape.input();
  const Layout output = command.shape.output();
  const size_t room =
      std::min(command.input.bytes / bytes_of(input), command.output.bytes / bytes_of(output));
  return std::max(images_in({command.input}, input, room * input.padded()),
                  images_in({command.output}, output, room * output.padded()));
}

// Sends one command for each image, and reports the scale of the one with the largest magnitude.
template <typename Command>
void run_batch(Command command) {
  const size_t images = batch_size(command);
  const size_t input_bytes = bytes_of(command.shape.input());
  const size_t output_bytes = bytes_of(command.shape.output());
  if (overlap(command.input, images * input_bytes, command.output, images * output_bytes)) {
    fail("the layer's input overlaps its output");
  }
  std::array<float, 2> unwanted{};
  const bool reports_scale = board != Board::v2_int8 && command.output_scale != nullptr;
  if (!reports_scale) command.output_scale = unwanted.data();
  float* scale = command.output_scale;
  std::array<float, 2> largest{};
  for (size_t image = 0; image < images; ++image) {
    run(command);
    if (image == 0 || scale[0] > largest[0]) largest = {scale[0], scale[1]};
    command.input.advance(input_bytes);
    command.output.advance(output_bytes);
  }
  std::ranges::copy(largest, scale);
}

}  // namespace

Geometry geometry_of(const KernelArgs& kernel, const ImageInputArgs& image,
                     size_t output_channels) {
  const Geometry shape{{image.height, kernel.height, kernel.stride_h, image.pad_height},
                       {image.width, kernel.width, kernel.stride_w, image.pad_width},
                       image.channels,
                       output_channels};
  one_image(image);
  check(shape.y);
  check(shape.x);
  if (shape.channels == 0 || output_channels == 0) fail("a layer needs at least 1 channel");
  if (shape.x.output() > UINT32_MAX / output_channels / shape.y.output()) {
    fail("an output of ", output_channels, "x", shape.y.output(), "x", shape.x.output(),
         " is too large");
  }
  return shape;
}

DepthwiseCommand plan_depthwise(const DWconvArgs& args) {
  require_depthwise_engine();
  if (args.sub_conv_num != 1) fail("transposed convolution is not offered; sub_conv_num must be 1");
  const LayerCommand layer = plan_layer(args, args.image.channels);
  const Geometry& shape = layer.shape;
  return {layer,
          require_place(args.filter_address,
                        depthwise_filter_bytes(shape.channels, shape.y.window * shape.x.window),
                        "the packed depthwise filter"),
          require_place(args.bias_address, depthwise_bias_bytes(shape.channels),
                        "the packed depthwise biases")};
}

void expand_conv_arg(ConvArgs* arg) { check_limits(plan_conv(*arg)); }

int ComputeBasicConv(const ConvArgs& args) {
  run_batch(plan_conv(args));
  return 0;
}

int ComputeFpgaConv(const SplitConvArgs& args) {
  if (args.split_num == 0 || args.conv_arg == nullptr) {
    fail("the convolution has no parts; call fill_split_arg first");
  }
  for (uint32_t part = 0; part < args.split_num; ++part) ComputeBasicConv(args.conv_arg[part]);
  if (args.split_num > 1) join(args.concat_arg);
  return 0;
}

int ComputeFpgaPool(const PoolingArgs& args) {
  run_batch(plan_pool(args));
  return 0;
}

int ComputeDWConv(const DWconvArgs& args) {
  run_batch(plan_depthwise(args));
  return 0;
}

}  // namespace paddle_mobile::fpga
