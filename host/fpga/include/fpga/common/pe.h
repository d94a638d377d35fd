// The driver's calls for convolution, pooling and depthwise layers. A program prepares each layer
// once, with a format_ and a fill_ call, and then computes it as often as it likes.
#pragma once

#include "fpga/common/fpga_common.h"

namespace paddle_mobile {
namespace fpga {

// A filter tensor has the dimensions N, C / groups, height, width. Unlike an image, it holds its
// fp32 weights in that order.
float filter_find_max(framework::Tensor* filter);  // the largest magnitude
int get_plit_num(framework::Tensor* filter);       // the commands that an ungrouped layer needs
int get_filter_num_per_div(framework::Tensor* filter, int group_num);  // in a split or a group
int get_aligned_filter_element_num(int chw);

// Each replaces the weights by the engine's form of them, and flushes that. The first two round to
// int8, where 127 stands for max_value, and set the filter's scale.
void format_filter(framework::Tensor* filter, float max_value, int group_num);
void format_fc_filter(framework::Tensor* filter, float max_value);       // from a CHW by N matrix
void format_dwconv_filter(framework::Tensor* filter, float* scale_ptr);  // one scale per channel

// Each replaces the array by a flushed device buffer, and gives the old one to fpga_free. The first
// takes `num` biases followed by `num` scales; the second takes a depthwise layer's biases.
void format_bias_scale_array(float** bias_scale_array, int element_num_per_division, int num);
void format_bias_array(float** bias_array, int num);

// Each formats a layer's filter, its biases and its output.
void format_conv_data(framework::Tensor* filter, framework::Tensor* ofm, float** bs_ptr, int group);
void format_dwconv_data(framework::Tensor* filter, framework::Tensor* ofm, float* scale_ptr,
                        float** bias_ptr);

// Each describes a layer whose data is formatted. The three tensors must outlive `arg`.
// fill_split_arg copies the filter's buffer and bs_ptr, and frees both. fill_dwconv_arg makes `arg`
// the owner of bias_ptr.
#ifdef PADDLE_MOBILE_FPGA_INT8
void fill_split_arg(SplitConvArgs* arg, framework::Tensor* input, framework::Tensor* out,
                    framework::Tensor* filter, bool relu_enabled, int group_num, int stride_h,
                    int stride_w, int padding_h, int padding_w, float* bs_ptr);
void fill_dwconv_arg(DWconvArgs* arg, framework::Tensor* input, framework::Tensor* out,
                     framework::Tensor* filter, bool relu_enabled, int stride_h, int stride_w,
                     int padding_h, int padding_w, float* bias_ptr);
#else
void fill_split_arg(SplitConvArgs* arg, framework::Tensor* input, framework::Tensor* out,
                    framework::Tensor* filter, ActivationType activation_enable,
                    int16_t leaky_relu_negative_slope, int group_num, int stride_h, int stride_w,
                    int padding_h, int padding_w, float* bs_ptr);
void fill_dwconv_arg(DWconvArgs* arg, framework::Tensor* input, framework::Tensor* out,
                     framework::Tensor* filter, ActivationType activation_enable,
                     int16_t leaky_relu_negative_slope, int stride_h, int stride_w, int padding_h,
                     int padding_w, float* bias_ptr);
#endif

// Throws if ComputeBasicConv would refuse the arguments.
void expand_conv_arg(ConvArgs* arg);

// Each returns 0 once the engine is done. Only ComputeFpgaConv flushes or invalidates, and only
// what it needs to join the parts of a split layer on the CPU.
int ComputeBasicConv(const ConvArgs& args);
int ComputeFpgaConv(const SplitConvArgs& args);
int ComputeFpgaPool(const PoolingArgs& args);
int ComputeDWConv(const DWconvArgs& args);

}  // namespace fpga
}  // namespace paddle_mobile
