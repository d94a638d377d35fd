// The FPGA driver. The library that a program links decides the board. Every function may be
// called from any thread, and throws paddle_mobile::Error when it refuses or the device fails.
#pragma once

#include <memory>
#include <vector>

#include "common/types.h"
#include "framework/lod_tensor.h"

// Marks a structure that differs on v2-int8, so that a library for the other layout is a link
// error.
#ifdef PADDLE_MOBILE_FPGA_INT8
#define PADDLE_MOBILE_BOARD_TAG __attribute__((abi_tag("int8")))
#else
#define PADDLE_MOBILE_BOARD_TAG
#endif

namespace paddle_mobile {
namespace fpga {

enum DataType { DATA_TYPE_FP16 = 0, DATA_TYPE_FP32 = 1, DATA_TYPE_INT8 = 2 };
enum LayoutType { LAYOUT_HWC = 0, LAYOUT_CHW = 1 };
enum ActivationType { NONE = 0, LEAKYRELU = 1, SIGMOID = 2, TANH = 3, SOFTMAX = 4 };

struct ActivationArgs {
  ActivationType activation_type;
  int16_t leaky_relu_negative_slope;  // fp16
};

struct ImageInputArgs {
  void* address;
  float* scale_address;
  uint32_t channels;
  uint32_t width;
  uint32_t height;
  uint32_t pad_width;
  uint32_t pad_height;
};

struct ImageOutputArgs {
  void* address;
  float* scale_address;  // gets two floats, unless it is null
  uint64_t timer_cnt;    // unused
  ActivationArgs activation;
};

struct BypassArgs {
  DataType input_data_type;
  DataType output_data_type;
  LayoutType input_layout_type;  // the layouts change nothing: the bypass does not transpose
  LayoutType output_layout_type;
  ImageInputArgs image;
  ImageOutputArgs output;
};

// What expand_EW_arg fixes.
struct EWAddDriverParam {
  bool expanded;
  uint32_t const0;
  uint32_t const1;
  ImageInputArgs image0;
  void* image1_address;
  void* output_address;
};

struct PADDLE_MOBILE_BOARD_TAG EWAddArgs {
#ifdef PADDLE_MOBILE_FPGA_INT8
  bool relu_enabled;
#endif
  uint32_t const0;  // output = const0 * image0 + const1 * image1; fp16 bits, or int8 on v2-int8
  uint32_t const1;
  ImageInputArgs image0;
  ImageInputArgs image1;
  ImageOutputArgs output;
  EWAddDriverParam driver;
};

// The window of a convolution or a pooling.
struct KernelArgs {
  uint32_t width;
  uint32_t height;
  uint32_t stride_w;
  uint32_t stride_h;
};

// For a transposed convolution, which is not offered. Every field must be 0.
struct DeconvTxParm {
  uint32_t omit_size;
  uint32_t sub_conv_num;
  uint32_t deconv_en;
  uint32_t out_addr_offset;
};

// One command of the convolution engine.
struct PADDLE_MOBILE_BOARD_TAG ConvArgs {
#ifdef PADDLE_MOBILE_FPGA_INT8
  bool relu_enabled;
#endif
  void* sb_address;      // from format_bias_scale_array
  void* filter_address;  // from format_filter or format_fc_filter
  float* filter_scale_address;
  uint32_t filter_num;
  uint32_t group_num;
  KernelArgs kernel;
  ImageInputArgs image;
  ImageOutputArgs output;
  DeconvTxParm deconv_tx_param;
};

// The outputs of a split convolution's parts, and the tensor in which they are joined.
struct ConcatArgs {
  uint32_t image_num;
#ifdef PADDLE_MOBILE_FPGA_V2
  int8_t** images_in;
#else
  int16_t** images_in;
#endif
  float** scales_in;
  void* image_out;
  float* scale_out;
  uint32_t* channel_num;
  uint32_t* aligned_channel_num;  // unused
  uint32_t out_channel;           // unused
  uint32_t height;
  uint32_t width;
};

// A whole layer, from fill_split_arg. Copies share its buffers, which are freed with the last.
struct PADDLE_MOBILE_BOARD_TAG SplitConvArgs {
  uint32_t split_num;
  uint32_t group_num;
  uint32_t filter_num;
  ImageOutputArgs output;
  ConvArgs* conv_arg;  // split_num of them
  ConcatArgs concat_arg;
  std::shared_ptr<ConvArgs> shared_conv_arg;
  std::vector<std::shared_ptr<char>> vector_concat_space;
  std::vector<std::shared_ptr<char>> vector_conv_space;
};

struct PoolingArgs {
  int16_t mode;               // 0 for the maximum, 1 for the average
  int16_t kernel_reciprocal;  // fp16; the average is the window's sum times this
  KernelArgs kernel;
  ImageInputArgs image;
  ImageOutputArgs output;
};

struct PADDLE_MOBILE_BOARD_TAG DWconvArgs {
  uint32_t sub_conv_num;  // must be 1
#ifdef PADDLE_MOBILE_FPGA_INT8
  bool relu_enabled;
#endif
  void* bias_address;    // from format_bias_array
  void* filter_address;  // from format_dwconv_filter
  KernelArgs kernel;
  ImageInputArgs image;
  ImageOutputArgs output;
  std::vector<std::shared_ptr<char>> vector_dwconv_space;
};

int open_device();  // returns a value that is not negative
int close_device();
uint64_t FPGAVersion();

void* fpga_malloc(size_t size);
void fpga_free(void* ptr);  // does nothing for a pointer that is not a live buffer
void fpga_copy(void* dst, const void* src, size_t num);
int fpga_flush(void* address, size_t size);
int fpga_invalidate(void* address, size_t size);

// IEEE 754, rounding to nearest even.
int16_t fp32_2_fp16(float value);
float fp16_2_fp32(int16_t bits);

// The elements from one row to the next, for a row of C x W.
size_t row_pitch(size_t row_elements);

// Pads the rows of a dense 4-D input, or of its external_data, and flushes it.
void format_image(framework::Tensor* image);

// Give an output a new buffer with padded rows.
void format_fp16_ofm(framework::Tensor* ofm);
void format_fp32_ofm(framework::Tensor* ofm);
void format_int8_ofm(framework::Tensor* ofm);
void format_ofm(framework::Tensor* ofm);  // in the board's usual type

// Each returns 0 once the engine is done. Neither flushes nor invalidates.
int PerformBypass(const BypassArgs& args);
void expand_EW_arg(EWAddArgs* args);
int ComputeFpgaEWAdd(const EWAddArgs& args);

}  // namespace fpga
}  // namespace paddle_mobile
