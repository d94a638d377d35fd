// A network's layers on board v1, whose engines measure the scales themselves. Each call prepares a
// layer and returns its output tensor; infer() then runs them all, in the order of the calls.
#pragma once

#include <deque>
#include <functional>

#include "float_layers.h"
#include "fpga/V1/api.h"
#include "operators/kernel/elementwise_add_relu_kernel.h"
#include "operators/kernel/feed_kernel.h"

namespace network {

namespace pm = paddle_mobile;
namespace fpga = pm::fpga;

class FpgaLayers {
 public:
  using Tensor = pm::framework::LoDTensor;

  FpgaLayers(int channels, int height, int width)
      : input_(tensor({1, channels, height, width})), feed_param_(&images_, input_) {
    feed_.Init(&feed_param_);
  }
  FpgaLayers(const FpgaLayers&) = delete;
  FpgaLayers& operator=(const FpgaLayers&) = delete;

  [[nodiscard]] Tensor* input() const { return input_; }

  Tensor* convolve(Tensor* input, const Convolution& layer) {
    const Window& window = layer.window;
    const int64_t depth = input->dims()[1] / layer.groups;
    Tensor* filter = tensor({layer.filters, depth, window.height, window.width}, layer.weights);
    Tensor* output = output_of(input, layer.filters, window);
    const fpga::ActivationType activation = layer.relu ? fpga::LEAKYRELU : fpga::NONE;
    float* table = new_table(layer.filters);
    float* scales = table + layer.filters;
    for (int n = 0; n < layer.filters; ++n) {
      table[n] = layer.norms[n].bias();
      scales[n] = layer.norms[n].scale();
    }
    if (depth == 1 && layer.groups == layer.filters) {
      fpga::format_dwconv_data(filter, output, scales, &table);
      fpga::DWconvArgs args{};
      fpga::fill_dwconv_arg(&args, input, output, filter, activation, 0, window.stride_h,
                            window.stride_w, window.pad_h, window.pad_w, table);
      steps_.emplace_back([args] { fpga::ComputeDWConv(args); });
    } else {
      fpga::format_conv_data(filter, output, &table, layer.groups);
      fpga::SplitConvArgs args{};
      fpga::fill_split_arg(&args, input, output, filter, activation, 0, layer.groups,
                           window.stride_h, window.stride_w, window.pad_h, window.pad_w, table);
      steps_.emplace_back([args] { fpga::ComputeFpgaConv(args); });
    }
    return output;
  }

  Tensor* pool(Tensor* input, Pooling kind, const Window& window) {
    Tensor* output = output_of(input, input->dims()[1], window);
    fpga::format_fp16_ofm(output);
    fpga::PoolingArgs args{};
    args.mode = kind == Pooling::max ? 0 : 1;
    args.kernel_reciprocal = fpga::fp32_2_fp16(1 / static_cast<float>(window.area()));
    args.kernel.height = window.height;
    args.kernel.width = window.width;
    args.kernel.stride_h = window.stride_h;
    args.kernel.stride_w = window.stride_w;
    args.image = image_of(input);
    args.image.pad_height = window.pad_h;
    args.image.pad_width = window.pad_w;
    args.output.address = output->data<pm::half>();
    args.output.scale_address = output->scale;
    steps_.emplace_back([args] { fpga::ComputeFpgaPool(args); });
    return output;
  }

  Tensor* add_relu(Tensor* x, Tensor* y) {
    Tensor* output = tensor(x->dims());
    pm::operators::ElementwiseAddReluParam<pm::FPGA> param(x, y, output);
    pm::operators::ElementwiseAddReluKernel<pm::FPGA, float> kernel;
    kernel.Init(&param);
    steps_.emplace_back([kernel, param]() mutable { kernel.Compute(param); });
    return output;
  }

  // A convolution whose window is the whole input.
  Tensor* connect(Tensor* input, const FullyConnected& layer) {
    const pm::framework::DDim& dims = input->dims();
    Tensor* filter = tensor({layer.outputs, dims[1], dims[2], dims[3]}, layer.weights);
    Tensor* output = tensor({1, layer.outputs, 1, 1});
    float* table = new_table(layer.outputs);
    std::copy(layer.biases.begin(), layer.biases.end(), table);
    std::fill_n(table + layer.outputs, layer.outputs, 1.0F);
    fpga::format_fc_filter(filter, fpga::filter_find_max(filter));
    fpga::format_bias_scale_array(&table, fpga::get_filter_num_per_div(filter, 1), layer.outputs);
    fpga::format_fp16_ofm(output);
    fpga::SplitConvArgs args{};
    fpga::fill_split_arg(&args, input, output, filter, fpga::NONE, 0, 1, 1, 1, 0, 0, table);
    steps_.emplace_back([args] { fpga::ComputeFpgaConv(args); });
    return output;
  }

  // Converts to fp32, for the CPU to read.
  Tensor* fetch(Tensor* input) {
    Tensor* output = tensor(input->dims());
    fpga::format_fp32_ofm(output);
    fpga::BypassArgs args{};
    args.input_data_type = fpga::DATA_TYPE_FP16;
    args.output_data_type = fpga::DATA_TYPE_FP32;
    args.image = image_of(input);
    args.output.address = output->data<float>();
    steps_.emplace_back([args, output] {
      fpga::PerformBypass(args);
      fpga::fpga_invalidate(args.output.address, output->fpga_data_num * sizeof(float));
    });
    return output;
  }

  void infer(const Map& image) {
    std::copy(image.values.begin(), image.values.end(), images_[0].mutable_data<float>());
    feed_.Compute(feed_param_);
    for (const std::function<void()>& step : steps_) step();
  }

 private:
  Tensor* tensor(const pm::framework::DDim& dims) { return &tensors_.emplace_back().Resize(dims); }

  Tensor* tensor(const pm::framework::DDim& dims, const std::vector<float>& values) {
    Tensor* result = tensor(dims);
    std::copy(values.begin(), values.end(), result->mutable_data<float>());
    return result;
  }

  Tensor* output_of(Tensor* input, int64_t channels, const Window& window) {
    return tensor({1, channels, window.output_height(static_cast<int>(input->dims()[2])),
                   window.output_width(static_cast<int>(input->dims()[3]))});
  }

  // Room for each filter's bias, and then for each one's scale. The driver frees it.
  static float* new_table(int filters) {
    return static_cast<float*>(fpga::fpga_malloc(2 * sizeof(float) * filters));
  }

  static fpga::ImageInputArgs image_of(Tensor* tensor) {
    fpga::ImageInputArgs image{};
    image.address = tensor->data<pm::half>();
    image.scale_address = tensor->scale;
    image.channels = tensor->dims()[1];
    image.height = tensor->dims()[2];
    image.width = tensor->dims()[3];
    return image;
  }

  std::deque<Tensor> tensors_;  // never moves one, so the layers' arguments can point into them
  std::vector<Tensor> images_{1};
  Tensor* input_;
  pm::operators::FeedParam<pm::FPGA> feed_param_;
  pm::operators::FeedKernel<pm::FPGA, float> feed_;
  std::vector<std::function<void()>> steps_;
};

}  // namespace network
