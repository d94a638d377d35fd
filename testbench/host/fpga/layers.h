// Sets layers up for the tests of the convolution, pooling and depthwise calls.
#pragma once

#include "fpga/common/pe.h"
#include "host/fpga/examples/float_layers.h"
#include "testbench/host/fpga/on_board.h"

namespace paddle_mobile::test {

inline constexpr kTypeId_t map_type = int8_board ? kTypeId_t::int8 : kTypeId_t::fp16;

inline LoDTensor tensor_of(const DDim& dims, const std::vector<float>& values) {
  LoDTensor tensor;
  std::ranges::copy(values, tensor.mutable_data<float>(dims));
  return tensor;
}

// A feature map with padded rows, whose content is undefined.
inline LoDTensor feature_map(const DDim& dims) {
  LoDTensor tensor;
  tensor.Resize(dims);
  (int8_board ? fpga::format_int8_ofm : fpga::format_fp16_ofm)(&tensor);
  return tensor;
}

inline float* device_array(const std::vector<float>& values) {
  auto* array = static_cast<float*>(fpga::fpga_malloc(values.size() * sizeof(float)));
  std::ranges::copy(values, array);
  return array;
}

// The arguments that ask a fill_ call for ReLU or for no activation.
#ifdef PADDLE_MOBILE_FPGA_INT8
#define RELU_IF(enabled) (enabled)
#else
#define RELU_IF(enabled) (enabled) ? fpga::LEAKYRELU : fpga::NONE, 0
#endif

inline fpga::PoolingArgs pooling_args(LoDTensor& input, LoDTensor& output, network::Pooling kind,
                                      const network::Window& window) {
  fpga::PoolingArgs args{};
  args.mode = kind == network::Pooling::max ? 0 : 1;
  args.kernel_reciprocal = to_half(1 / static_cast<float>(window.area()));
  args.kernel.width = window.width;
  args.kernel.height = window.height;
  args.kernel.stride_w = window.stride_w;
  args.kernel.stride_h = window.stride_h;
  args.image = {input.data(map_type), input.scale};
  args.image.channels = input.dims()[1];
  args.image.height = input.dims()[2];
  args.image.width = input.dims()[3];
  args.image.pad_width = window.pad_w;
  args.image.pad_height = window.pad_h;
  args.output = {output.data(map_type), output.scale};
  return args;
}

}  // namespace paddle_mobile::test
