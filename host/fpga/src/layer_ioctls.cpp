// Runs convolution, pooling and depthwise commands through the ioctls of KD, and offers them under
// that board's own names.
#include <sys/ioctl.h>

#include <vector>

#include "fpga/KD/llapi/zynqmp_api.h"
#include "layer_commands.h"
#include "operands.h"

namespace paddle_mobile {
namespace {

constexpr unsigned long conv_request = _IOW('G', 21, zynqmp::ConvArgs);
constexpr unsigned long pooling_request = _IOW('G', 22, zynqmp::PoolingArgs);
constexpr unsigned long depthwise_request = _IOW('G', 31, zynqmp::DWconvArgs);

// The ioctl's argument, with the fields that all three have.
template <typename Args>
Args to_ioctl(const fpga::LayerCommand& command) {
  const fpga::Geometry& shape = command.shape;
  Args args{};
  args.kernel.width = shape.x.window;
  args.kernel.height = shape.y.window;
  args.kernel.stride_w = shape.x.stride;
  args.kernel.stride_h = shape.y.stride;
  args.image.address = command.input.address;
  args.image.scale_address = command.input_scale;
  args.image.channels = shape.channels;
  args.image.width = shape.x.input;
  args.image.height = shape.y.input;
  args.image.pad_width = shape.x.pad;
  args.image.pad_height = shape.y.pad;
  args.output = {command.output.address, command.output_scale};
  if constexpr (requires { args.out_width; }) {
    if (shape.x.output() > UINT16_MAX || shape.y.output() > UINT16_MAX) {
      fpga::fail("on KD this layer's output is at most ", UINT16_MAX, " high and wide");
    }
    args.out_width = shape.x.output();
    args.out_height = shape.y.output();
  }
  return args;
}

// The same fields, from KD's structure to that of the other boards.
template <typename Args, typename KdArgs>
Args from_kd(const KdArgs& given, bool relu) {
  if constexpr (requires { given.out_width; }) {
    const fpga::Geometry shape = fpga::geometry_of(given.kernel, given.image, given.image.channels);
    if (given.out_height != shape.y.output() || given.out_width != shape.x.output()) {
      fpga::fail("out_height and out_width must be ", shape.y.output(), " and ", shape.x.output());
    }
  }
  Args args{};
  args.kernel = given.kernel;
  args.image = given.image;
  args.output = {given.output.address, given.output.scale_address, 0, fpga::relu_if(relu)};
  return args;
}

fpga::ConvArgs conv_from_kd(const zynqmp::ConvArgs& given) {
  auto args = from_kd<fpga::ConvArgs>(given, given.relu_enabled);
  args.sb_address = given.sb_address;
  args.filter_address = given.filter_address;
  args.filter_scale_address = static_cast<float*>(given.filter_scale_address);
  args.filter_num = given.filter_num;
  args.group_num = given.group_num;
  return args;
}

zynqmp::ConvArgs conv_ioctl(const fpga::ConvCommand& command) {
  auto args = to_ioctl<zynqmp::ConvArgs>(command);
  args.relu_enabled = fpga::relu_or_nothing(command.activation, "KD convolution");
  args.sb_address = command.bias_scale.address;
  args.filter_address = command.filter.address;
  args.filter_scale_address = command.filter_scale;
  args.filter_num = command.filters.filters;
  args.group_num = command.filters.groups;
  return args;
}

}  // namespace

void fpga::check_limits(const ConvCommand& command) { conv_ioctl(command); }

void fpga::run(const ConvCommand& command) {
  const zynqmp::ConvArgs args = conv_ioctl(command);
  Engines().ioctl(conv_request, &args, "convolution");
}

void fpga::run(const PoolCommand& command) {
  auto args = to_ioctl<zynqmp::PoolingArgs>(command);
  args.mode = command.average ? 1 : 0;
  args.kernel_reciprocal = command.factor;
  Engines().ioctl(pooling_request, &args, "pooling");
}

void fpga::run(const DepthwiseCommand& command) {
  auto args = to_ioctl<zynqmp::DWconvArgs>(command);
  args.relu_enabled = relu_or_nothing(command.activation, "KD depthwise convolution");
  args.bias_address = command.bias.address;
  args.filter_address = command.filter.address;
  args.sub_conv_num = 1;
  Engines().ioctl(depthwise_request, &args, "depthwise convolution");
}

int zynqmp::compute_fpga_conv_basic(const ConvArgs& args) {
  return fpga::ComputeBasicConv(conv_from_kd(args));
}

int zynqmp::compute_fpga_conv(const SplitConvArgs& args) {
  std::vector<fpga::ConvArgs> parts;
  for (uint32_t i = 0; args.conv_arg != nullptr && i < args.split_num; ++i) {
    parts.push_back(conv_from_kd(args.conv_arg[i]));
  }
  const ConcatArgs& concat = args.concat_arg;
  return fpga::ComputeFpgaConv({.split_num = static_cast<uint32_t>(parts.size()),
                                .conv_arg = parts.data(),
                                .concat_arg = {.image_num = concat.image_num,
                                               .images_in = concat.images_in,
                                               .scales_in = concat.scales_in,
                                               .image_out = concat.image_out,
                                               .scale_out = concat.scale_out,
                                               .channel_num = concat.channel_num,
                                               .height = concat.height,
                                               .width = concat.width}});
}

int zynqmp::compute_fpga_pool(const PoolingArgs& args) {
  auto pooling = from_kd<fpga::PoolingArgs>(args, false);
  pooling.mode = static_cast<int16_t>(args.mode);
  pooling.kernel_reciprocal = static_cast<half>(args.kernel_reciprocal);
  return fpga::ComputeFpgaPool(pooling);
}

int zynqmp::compute_fpga_dwconv(const DWconvArgs& args) {
  auto depthwise = from_kd<fpga::DWconvArgs>(args, args.relu_enabled);
  depthwise.sub_conv_num = args.sub_conv_num;
  depthwise.bias_address = args.bias_address;
  depthwise.filter_address = args.filter_address;
  return fpga::ComputeDWConv(depthwise);
}

}  // namespace paddle_mobile
