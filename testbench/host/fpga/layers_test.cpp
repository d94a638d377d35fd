// Convolution, pooling and depthwise layers give the results of a plain fp32 reference, within what
// their int8 and fp16 arithmetic allows.
#include "testbench/host/fpga/layers.h"

#include <span>

#include "fpga/KD/llapi/zynqmp_api.h"

namespace paddle_mobile::test {
namespace {

using namespace network;
using Batch = std::vector<Map>;

// Each is a fraction of the largest result. A wrong weight or pixel is off by much more.
constexpr float int8_tolerance = 0.025;
constexpr float fp16_tolerance = 0.002;

float largest_of(const Batch& batch) {
  float largest = 0;
  for (const Map& map : batch) {
    for (const float value : map.values) largest = std::max(largest, std::abs(value));
  }
  return largest;
}

DDim dims_of(const Batch& batch) {
  return {std::ssize(batch), batch[0].channels, batch[0].height, batch[0].width};
}

LoDTensor upload(const Batch& batch) {
  LoDTensor tensor = feature_map(dims_of(batch));
  const float largest = largest_of(batch);
  const size_t row = batch[0].channels * batch[0].width;
  const size_t pitch = (row + alignment - 1) / alignment * alignment;
  const size_t bytes = tensor.fpga_data_num * SizeOfType(map_type);
  std::fill_n(static_cast<char*>(tensor.data(map_type)), bytes, 0);
  size_t i = 0;
  for (const Map& map : batch) {
    for (const float value : map.values) {
      const size_t at = i / row * pitch + i % row;
      if (int8_board) {
        tensor.data<int8_t>()[at] = static_cast<int8_t>(std::round(value * 127 / largest));
      } else {
        tensor.data<half>()[at] = to_half(value);
      }
      ++i;
    }
  }
  fpga::fpga_flush(tensor.data(map_type), bytes);
  tensor.scale[0] = int8_board ? largest : largest / 127;
  tensor.scale[1] = 127 / largest;
  return tensor;
}

// An output without a buffer, calibrated on v2-int8.
LoDTensor output_for(const Batch& expected) {
  LoDTensor output;
  output.Resize(dims_of(expected));
  if (int8_board) output.scale[0] = largest_of(expected);
  return output;
}

void expect_near(const LoDTensor& output, const Batch& expected, float tolerance) {
  const float largest = largest_of(expected);
  const float step = int8_board ? output.scale[0] / 127 : 1;
  const std::vector<float> actual = fetch(output);
  size_t i = 0;
  for (const Map& map : expected) {
    for (const float value : map.values) {
      ASSERT_NEAR(actual[i] * step, value, tolerance * largest) << "element " << i;
      ++i;
    }
  }
  if (int8_board) return;
  EXPECT_NEAR(output.scale[0] * 127, largest, tolerance * largest);
  EXPECT_NEAR(output.scale[0] * output.scale[1], 1, 1e-6);
}

// The biases and then the scales. On v2-int8 they also carry the three tensors' scales.
float* table_for(const std::vector<BatchNorm>& norms, const LoDTensor& input, LoDTensor& filter,
                 const LoDTensor& output) {
  const float to_output = int8_board ? 127 / output.scale[0] : 1;
  const float sum_step =
      int8_board ? input.scale[0] / 127 * fpga::filter_find_max(&filter) / 127 : 1;
  std::vector<float> table(2 * norms.size());
  for (size_t n = 0; n < norms.size(); ++n) {
    table[n] = norms[n].bias() * to_output;
    table[norms.size() + n] = norms[n].scale() * sum_step * to_output;
  }
  return device_array(table);
}

struct Case {
  const char* name;
  DDim input;
  Window window;
  int filters = 0;
  int groups = 1;
  uint32_t splits = 1;
};

std::string name_of(const testing::TestParamInfo<Case>& info) { return info.param.name; }

class Layer : public OnBoard, public testing::WithParamInterface<Case> {
 protected:
  // The middle image has the largest values, so that it sets the scale of a batch.
  Layer() {
    for (int n = 0; n < it.input[0]; ++n) {
      images.push_back(
          generator.map(channels, static_cast<int>(it.input[2]), static_cast<int>(it.input[3])));
    }
    for (float& value : images[images.size() / 2].values) value *= 1.5F;
    input = upload(images);
  }

  template <typename Compute>
  Batch for_each_image(Compute compute) const {
    Batch results;
    for (const Map& image : images) results.push_back(compute(image));
    return results;
  }

  const Case& it = GetParam();
  const Window& window = it.window;
  const int channels = static_cast<int>(it.input[1]);
  Generator generator{7};
  Batch images;
  LoDTensor input;
};

#ifdef PADDLE_MOBILE_FPGA_KD
// The same layer under KD's own names.
void compute_as_kd(const fpga::SplitConvArgs& args) {
  std::vector<zynqmp::ConvArgs> parts;
  for (const fpga::ConvArgs& part : std::span(args.conv_arg, args.split_num)) {
    parts.push_back({part.output.activation.activation_type == fpga::LEAKYRELU,
                     part.sb_address,
                     part.filter_address,
                     part.filter_scale_address,
                     part.filter_num,
                     part.group_num,
                     part.kernel,
                     part.image,
                     {part.output.address, part.output.scale_address}});
  }
  const fpga::ConcatArgs& join = args.concat_arg;
  zynqmp::compute_fpga_conv(
      {.split_num = args.split_num,
       .conv_arg = parts.data(),
       .concat_arg = {join.image_num, join.images_in, join.scales_in, join.image_out,
                      join.scale_out, join.channel_num, join.height, join.width}});
}
#endif

struct Conv : Layer {
  void check(bool relu, void (*compute)(const fpga::SplitConvArgs&)) {
    const Convolution layer = generator.convolution(channels, it.filters, window, relu, it.groups);
    const Batch expected =
        for_each_image([&](const Map& image) { return FloatLayers::convolve(image, layer); });
    LoDTensor filter =
        tensor_of({it.filters, channels / it.groups, window.height, window.width}, layer.weights);
    LoDTensor output = output_for(expected);
    float* table = table_for(layer.norms, input, filter, output);
    fpga::format_conv_data(&filter, &output, &table, it.groups);
    fpga::SplitConvArgs args{};
    fpga::fill_split_arg(&args, &input, &output, &filter, RELU_IF(relu), it.groups, window.stride_h,
                         window.stride_w, window.pad_h, window.pad_w, table);
    EXPECT_EQ(args.split_num, it.splits);
    for (int repeat = 0; repeat < 2; ++repeat) {
      compute(args);
      expect_near(output, expected, int8_tolerance);
    }
  }
};

TEST_P(Conv, WithAndWithoutRelu) {
  for (const bool relu : {true, false}) {
    check(relu, [](const fpga::SplitConvArgs& args) { fpga::ComputeFpgaConv(args); });
  }
}

#ifdef PADDLE_MOBILE_FPGA_KD
TEST_P(Conv, UnderKdNames) { check(true, compute_as_kd); }
#endif

INSTANTIATE_TEST_SUITE_P(Shapes, Conv,
                         testing::Values(Case{"Pointwise", {1, 32, 4, 4}, {1, 1}, 64},
                                         Case{"Padded", {1, 16, 6, 6}, {3, 3, 1, 1, 1, 1}, 32},
                                         Case{"UnalignedRows", {1, 3, 9, 7}, {3, 3, 1, 1, 1, 1}, 5},
                                         Case{"Stem", {1, 3, 20, 20}, {7, 7, 2, 2, 3, 3}, 16},
                                         Case{"Lopsided", {1, 5, 13, 9}, {3, 4, 3, 2, 1, 2}, 37},
                                         Case{"StrideLeavesAnEdge", {1, 8, 8, 8}, {1, 1, 2, 2}, 12},
                                         Case{"SeveralBlocks", {1, 512, 3, 23}, {3, 3}, 4},
                                         Case{"SplitByCount", {1, 3, 2, 3}, {1, 1}, 2055, 1, 2},
                                         Case{"SplitByLength", {1, 512, 4, 3}, {3, 3}, 453, 1, 3},
                                         Case{"Batch", {3, 5, 4, 5}, {3, 3, 1, 1, 1, 1}, 7},
                                         Case{"SplitBatch", {3, 3, 2, 3}, {1, 1}, 2050, 1, 2}),
                         name_of);

#ifndef PADDLE_MOBILE_FPGA_INT8
// v2-int8 has no groups, and its fields cannot hold such wide padding or so long a filter.
INSTANTIATE_TEST_SUITE_P(
    Fp16Only, Conv,
    testing::Values(Case{"AlignedGroups", {1, 32, 4, 4}, {3, 3, 1, 1, 1, 1}, 64, 2},
                    Case{"UnalignedGroups", {1, 9, 5, 5}, {3, 3, 1, 1, 1, 1}, 18, 3},
                    Case{"WidePadding", {1, 2, 9, 9}, {9, 9, 1, 1, 4, 4}, 4},
                    Case{"LongFilter", {1, 1024, 3, 4}, {3, 3}, 8}),
    name_of);
#endif

using Connected = Layer;

TEST_P(Connected, MultipliesByTheMatrix) {
  const FullyConnected layer = generator.fully_connected(channels * window.area(), it.filters);
  const Batch expected =
      for_each_image([&](const Map& image) { return FloatLayers::connect(image, layer); });
  std::vector<BatchNorm> norms;
  norms.reserve(layer.biases.size());
  for (const float bias : layer.biases) norms.push_back({0, 1, 1, bias});
  LoDTensor filter = tensor_of({it.filters, channels, window.height, window.width}, layer.weights);
  LoDTensor output = feature_map(dims_of(expected));
  output.scale[0] = largest_of(expected);
  float* table = table_for(norms, input, filter, output);
  fpga::format_fc_filter(&filter, fpga::filter_find_max(&filter));
  fpga::format_bias_scale_array(&table, fpga::get_filter_num_per_div(&filter, 1), it.filters);
  fpga::SplitConvArgs args{};
  fpga::fill_split_arg(&args, &input, &output, &filter, RELU_IF(false), 1, 1, 1, 0, 0, table);
  EXPECT_EQ(args.split_num, it.splits);
  fpga::ComputeFpgaConv(args);
  expect_near(output, expected, int8_tolerance);
}

INSTANTIATE_TEST_SUITE_P(Shapes, Connected,
                         testing::Values(Case{"Vector", {1, 100, 1, 1}, {1, 1}, 10},
                                         Case{"Image", {1, 5, 3, 4}, {3, 4}, 33},
                                         Case{"Split", {1, 4096, 1, 1}, {1, 1}, 300, 1, 2}),
                         name_of);

using PerChannel = Layer;

TEST_P(PerChannel, MaxAndAveragePooling) {
  for (const Pooling kind : {Pooling::max, Pooling::average}) {
    const Batch expected =
        for_each_image([&](const Map& image) { return FloatLayers::pool(image, kind, window); });
    LoDTensor output = feature_map(dims_of(expected));
    fpga::PoolingArgs args = pooling_args(input, output, kind, window);
    output.scale[0] = input.scale[0];
    if (int8_board && kind == Pooling::average) {
      output.scale[0] = largest_of(expected);
      args.kernel_reciprocal =
          to_half(input.scale[0] / output.scale[0] / static_cast<float>(window.area()));
    }
    fpga::ComputeFpgaPool(args);
    expect_near(output, expected, int8_board ? int8_tolerance : fp16_tolerance);
  }
}

#ifndef PADDLE_MOBILE_FPGA_INT8
TEST_P(PerChannel, DepthwiseWithAndWithoutRelu) {
  for (const bool relu : {true, false}) {
    const Convolution layer = generator.convolution(channels, channels, window, relu, channels);
    const Batch expected =
        for_each_image([&](const Map& image) { return FloatLayers::convolve(image, layer); });
    LoDTensor filter = tensor_of({channels, 1, window.height, window.width}, layer.weights);
    LoDTensor output = output_for(expected);
    float* table = table_for(layer.norms, input, filter, output);
    fpga::format_dwconv_data(&filter, &output, table + channels, &table);
    fpga::DWconvArgs args{};
    fpga::fill_dwconv_arg(&args, &input, &output, &filter, RELU_IF(relu), window.stride_h,
                          window.stride_w, window.pad_h, window.pad_w, table);
    fpga::ComputeDWConv(args);
    expect_near(output, expected, fp16_tolerance);
  }
}
#endif

INSTANTIATE_TEST_SUITE_P(Shapes, PerChannel,
                         testing::Values(Case{"Halving", {1, 32, 8, 8}, {2, 2, 2, 2}},
                                         Case{"Padded", {1, 16, 8, 8}, {3, 3, 2, 2, 1, 1}},
                                         Case{"UnalignedRows", {1, 3, 5, 7}, {3, 3, 1, 1, 1, 1}},
                                         Case{"Lopsided", {1, 37, 13, 9}, {3, 4, 3, 2, 1, 2}},
                                         Case{"Global", {1, 70, 7, 7}, {7, 7}},
                                         Case{"Batch", {3, 5, 4, 5}, {2, 2}}),
                         name_of);

}  // namespace
}  // namespace paddle_mobile::test
