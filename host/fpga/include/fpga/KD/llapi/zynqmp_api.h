// The KD board's own names for the driver. Its structures are the arguments of the ioctls.
#pragma once

#include "fpga/common/fpga_common.h"
#include "fpga/common/pe.h"

namespace paddle_mobile {
namespace zynqmp {

using paddle_mobile::half;

enum DDataType { DATA_TYPE_FP16 = 0, DATA_TYPE_FP32 = 1 };
enum DLayoutType { LAYOUT_HWC = 0, LAYOUT_CHW = 1 };

using fpga::ImageInputArgs;
using fpga::KernelArgs;

struct ImageOutputArgs {
  void* address;
  float* scale_address;
};

struct BypassArgs {
  DDataType input_data_type;
  DDataType output_data_type;
  DLayoutType input_layout_type;
  DLayoutType output_layout_type;
  ImageInputArgs image;
  ImageOutputArgs output;
};

struct EWAddArgs {
  bool relu_enabled;
  uint32_t const0;
  uint32_t const1;
  ImageInputArgs image0;
  ImageInputArgs image1;
  ImageOutputArgs output;
};

struct ConvArgs {
  bool relu_enabled;
  void* sb_address;
  void* filter_address;
  void* filter_scale_address;
  uint32_t filter_num;
  uint32_t group_num;
  KernelArgs kernel;
  ImageInputArgs image;
  ImageOutputArgs output;
};

struct ConcatArgs {
  uint32_t image_num;
  half** images_in;
  float** scales_in;
  void* image_out;
  float* scale_out;
  uint32_t* channel_num;
  uint32_t height;
  uint32_t width;
};

struct SplitConvArgs {
  uint32_t split_num;
  uint32_t group_num;
  uint32_t filter_num;
  ImageOutputArgs output;
  ConvArgs* conv_arg;
  ConcatArgs concat_arg;  // needed only for more than one part
};

struct PoolingArgs {
  uint16_t mode;
  uint16_t kernel_reciprocal;
  KernelArgs kernel;
  ImageInputArgs image;
  ImageOutputArgs output;
  uint16_t out_width;
  uint16_t out_height;
};

struct DWconvArgs {
  bool relu_enabled;
  void* bias_address;
  void* filter_address;
  KernelArgs kernel;
  ImageInputArgs image;
  ImageOutputArgs output;
  uint16_t out_width;
  uint16_t out_height;
  uint16_t sub_conv_num;
};

struct InplaceArgs {
  bool relu_enable;
  bool power_enable;
  bool normalize_enable;
};

using fpga::close_device;
using fpga::fp16_2_fp32;
using fpga::fp32_2_fp16;
using fpga::fpga_copy;
using fpga::fpga_flush;
using fpga::fpga_free;
using fpga::fpga_invalidate;
using fpga::fpga_malloc;
using fpga::open_device;

void reset_device();
int config_inplace(const InplaceArgs& args);
int perform_bypass(const BypassArgs& args);
int compute_fpga_ewadd(const EWAddArgs& args);
int compute_fpga_conv_basic(const ConvArgs& args);
int compute_fpga_conv(const SplitConvArgs& args);
int compute_fpga_pool(const PoolingArgs& args);
int compute_fpga_dwconv(const DWconvArgs& args);

namespace image {

// Replaces a dense device buffer by one with padded rows, if they need padding, and flushes it.
void format_image(float** data, int channels, int height, int width);

}  // namespace image
}  // namespace zynqmp
}  // namespace paddle_mobile
