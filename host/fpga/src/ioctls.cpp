// Runs the bypass and the add through the ioctls of KD, and offers them under that board's own
// names.
#include <sys/ioctl.h>

#include <algorithm>
#include <array>

#include "board.h"
#include "commands.h"
#include "fpga/KD/llapi/zynqmp_api.h"
#include "operands.h"

namespace paddle_mobile {
namespace {

constexpr unsigned long add_request = _IOW('G', 23, zynqmp::EWAddArgs);
constexpr unsigned long bypass_request = _IOW('G', 24, zynqmp::BypassArgs);
constexpr unsigned long inplace_request = _IOW('G', 40, zynqmp::InplaceArgs);
constexpr unsigned long reset_request = _IOW('G', 52, char);
constexpr size_t longest_bypass = 1 << 21;  // elements

}  // namespace

int fpga::run(const BypassCommand& command) {
  const BypassArgs& args = command.args;
  if (args.input_data_type == DATA_TYPE_INT8 || args.output_data_type == DATA_TYPE_INT8) {
    fail("the KD bypass has no int8");
  }
  if (args.output.activation.activation_type != NONE) {
    fail("the KD bypass takes no activation; for ReLU use zynqmp::config_inplace");
  }
  float unwanted[2];
  float* scale = args.output.scale_address != nullptr ? args.output.scale_address : unwanted;
  zynqmp::BypassArgs part{static_cast<zynqmp::DDataType>(args.input_data_type),
                          static_cast<zynqmp::DDataType>(args.output_data_type),
                          static_cast<zynqmp::DLayoutType>(args.input_layout_type),
                          static_cast<zynqmp::DLayoutType>(args.output_layout_type),
                          args.image,
                          {nullptr, scale}};
  part.image.width = part.image.height = 1;
  const Engines engines;
  std::array<float, 2> largest{};  // the scale of the part with the largest magnitude
  size_t done = 0;
  do {
    part.image.channels = std::min(command.elements - done, longest_bypass);
    part.image.address =
        static_cast<char*>(args.image.address) + done * element_bytes(args.input_data_type);
    part.output.address =
        static_cast<char*>(args.output.address) + done * element_bytes(args.output_data_type);
    engines.ioctl(bypass_request, &part, "bypass");
    if (done == 0 || scale[0] > largest[0]) largest = {scale[0], scale[1]};
    done += part.image.channels;
  } while (done < command.elements);
  std::ranges::copy(largest, scale);
  return 0;
}

void fpga::run(const AddCommand& command) {
  const bool relu = relu_or_nothing(command.output.activation, "KD add");
  float unwanted[2];
  float* scale = command.output.scale_address != nullptr ? command.output.scale_address : unwanted;
  const zynqmp::EWAddArgs args{relu,           command.const0, command.const1,
                               command.image0, command.image1, {command.output.address, scale}};
  Engines().ioctl(add_request, &args, "add");
}

void zynqmp::reset_device() {
  const char nothing = 0;
  fpga::Engines().ioctl(reset_request, &nothing, "reset");
}

int zynqmp::config_inplace(const InplaceArgs& args) {
  fpga::Engines().ioctl(inplace_request, &args, "in-place setting");
  return 0;
}

int zynqmp::perform_bypass(const BypassArgs& args) {
  return fpga::PerformBypass({static_cast<fpga::DataType>(args.input_data_type),
                              static_cast<fpga::DataType>(args.output_data_type),
                              static_cast<fpga::LayoutType>(args.input_layout_type),
                              static_cast<fpga::LayoutType>(args.output_layout_type),
                              args.image,
                              {args.output.address, args.output.scale_address}});
}

int zynqmp::compute_fpga_ewadd(const EWAddArgs& args) {
  const fpga::ImageOutputArgs output{args.output.address, args.output.scale_address, 0,
                                     fpga::relu_if(args.relu_enabled)};
  run(fpga::plan_add(args.const0, args.const1, args.image0, args.image1, output));
  return 0;
}

}  // namespace paddle_mobile
