// The layer calls refuse what would go wrong, before they send anything.
#include "testbench/host/fpga/layers.h"

namespace paddle_mobile::test {
namespace {

using namespace fpga;
using network::Pooling;

// A 3x3 convolution from 4 channels to 6, which each test spoils in its own way.
class Refusals : public OnBoard {
 protected:
  Refusals() { output.Resize({1, 6, 8, 8}); }
  ~Refusals() override { fpga_free(table); }

  void format(int groups = 1) { format_conv_data(&filter, &output, &table, groups); }

  void fill(int groups = 1, int stride = 1, int padding = 1) {
    fill_split_arg(&layer, &input, &output, &filter, RELU_IF(false), groups, stride, stride,
                   padding, padding, table);
    table = nullptr;
  }

  // The call that runs the layer's command after a change.
  template <typename Change>
  auto with(Change change) {
    if (layer.split_num == 0) {
      format();
      fill();
    }
    ConvArgs args = layer.conv_arg[0];
    change(args);
    return [args] { ComputeBasicConv(args); };
  }

  LoDTensor input = feature_map({1, 4, 8, 8});
  LoDTensor filter = tensor_of({6, 4, 3, 3}, std::vector<float>(216, 1));
  LoDTensor output;
  float* table = device_array(std::vector<float>(12, 1));
  SplitConvArgs layer{};
};

TEST_F(Refusals, BadWeights) {
  EXPECT_THAT([&] { format(4); }, refuses("6 filters do not divide into 4 groups"));
  EXPECT_THAT([&] { format(0); }, refuses("0 groups"));
  EXPECT_THAT([&] { format_filter(&filter, -1, 1); }, refuses("largest magnitude"));
  EXPECT_THAT([&] { format_bias_scale_array(&table, 7, 7); }, refuses("56 bytes are needed"));
  EXPECT_THAT([&] { format_bias_scale_array(&table, 0, 6); }, refuses("at least 1 filter"));
  filter.data<float>()[5] = NAN;
  EXPECT_THAT([&] { format(); }, refuses("the weight nan"));
  filter.Resize({6, 5, 3, 3});
  EXPECT_THAT([&] { format(); }, refuses("the filter's weights"));
  filter.Resize({5, 4, 3, 3});
  EXPECT_THAT([&] { format(); }, refuses("5 filters for 6 output channels"));
  filter.Resize({6, 36});
  EXPECT_THAT([&] { format(); }, refuses("4 dimensions"));
  filter.Resize({1, 32769, 1, 1});
  EXPECT_THAT([&] { get_plit_num(&filter); }, refuses("1 to 32768 elements"));
}

TEST_F(Refusals, TensorsThatDoNotMatchLeaveTheLayerUsable) {
  format();
  EXPECT_THAT([&] { fill(1, 2); }, refuses("must be 1x6x4x4"));
  EXPECT_THAT([&] { fill(2); }, refuses("take 8 channels, but the input has 4"));
  EXPECT_THAT([&] { fill(1, 0); }, refuses("a stride"));
  EXPECT_THAT([&] { fill(1, 1, -1); }, refuses("padding"));
  input.set_type(kTypeId_t::fp32);
  EXPECT_THAT([&] { fill(); }, refuses("holds fp32"));
  input.set_type(map_type);
  EXPECT_THAT([&] { ComputeFpgaConv(layer); }, refuses("fill_split_arg"));
  fill();
  EXPECT_EQ(layer.split_num, 1);
  EXPECT_EQ(filter.capacity(), 0);
}

TEST_F(Refusals, BadCommands) {
  float heap[4];
  EXPECT_THAT(with([&](ConvArgs& a) { a.sb_address = heap; }), refuses("not in a live buffer"));
  EXPECT_THAT(with([](ConvArgs& a) { a.image.height = 9; }), refuses("the layer's input"));
  EXPECT_THAT(with([](ConvArgs& a) { a.filter_num = 9; }), refuses("the layer's output"));
  EXPECT_THAT(with([](ConvArgs& a) { a.kernel.width = 5; }), refuses("the packed filters"));
  EXPECT_THAT(with([](ConvArgs& a) { a.kernel.width = 11; }), refuses("does not fit in 8"));
  EXPECT_THAT(with([](ConvArgs& a) { a.group_num = 3; }), refuses("4 channels do not divide"));
  EXPECT_THAT(with([](ConvArgs& a) { a.image.channels = 0; }), refuses("at least 1 channel"));
  EXPECT_THAT(with([](ConvArgs& a) { a.filter_num = ~0U; }), refuses("too large"));
  EXPECT_THAT(with([](ConvArgs& a) { a.image.address = a.output.address; }), refuses("overlaps"));
  EXPECT_THAT(with([](ConvArgs& a) { a.deconv_tx_param.deconv_en = 1; }), refuses("transposed"));
  if (!int8_board) {
    EXPECT_THAT(with([](ConvArgs& a) { a.image.scale_address = nullptr; }), refuses("scales"));
  }
  if (int8_board || board == "kd") {
    EXPECT_THAT(with([](ConvArgs& a) { a.output.activation = {SIGMOID}; }), refuses("ReLU"));
  }
}

TEST_F(Refusals, WhatTheEngineCannotHold) {
  LoDTensor in = feature_map({1, 1024, 32, 32});
  LoDTensor out = feature_map({1, 1024, 32, 32});
  ConvArgs args{};
  args.sb_address = args.filter_address = in.data(map_type);
  args.filter_scale_address = in.scale;
  args.filter_num = 2049;
  args.group_num = 1;
  args.kernel = {1, 1, 1, 1};
  args.image = {in.data(map_type), in.scale, 16, 4, 1};
  args.output = {out.data(map_type)};
  EXPECT_THAT([&] { expand_conv_arg(&args); }, refuses("holds 2048 filters"));
  if (board == "kd") return;
  args.filter_num = 1;
  args.image.channels = 32768;
  EXPECT_THAT([&] { expand_conv_arg(&args); }, refuses("image buffer"));
  args.image.channels = 1;
  args.image.height = 3072;
  EXPECT_THAT([&] { expand_conv_arg(&args); }, refuses("does not fit the board's registers"));
}

TEST_F(Refusals, BadPooling) {
  output = feature_map({1, 4, 11, 11});
  PoolingArgs args = pooling_args(input, output, Pooling::max, {2, 2, 1, 1, 2, 2});
  EXPECT_THAT([&] { ComputeFpgaPool(args); }, refuses("less padding than its window"));
  args.mode = 2;
  EXPECT_THAT([&] { ComputeFpgaPool(args); }, refuses("mode"));
  args.mode = 1;
  args.output.activation = {LEAKYRELU, 0};
  if (int8_board || board == "kd") {
    EXPECT_THAT([&] { ComputeFpgaPool(args); }, refuses("no activation"));
  }
}

#ifdef PADDLE_MOBILE_FPGA_INT8
TEST_F(Refusals, GroupsAndDepthwise) {
  filter.Resize({6, 1, 3, 3});
  EXPECT_THAT([&] { format_dwconv_filter(&filter, table); }, refuses("not offered on v2-int8"));
  EXPECT_THAT([] { ComputeDWConv({}); }, refuses("not offered on v2-int8"));
  filter.Resize({6, 2, 3, 3});
  format(2);
  EXPECT_THAT([&] { fill(2); }, refuses("no groups"));
}

TEST_F(Refusals, ValuesThatWouldSpillIntoAnotherField) {
  const auto padded = [&](ConvArgs& args) {
    args.image.height = 4;
    args.image.pad_height = 3;
  };
  EXPECT_THAT(with(padded), refuses("would be -32"));
  const PoolingArgs args = pooling_args(input, output, Pooling::max, {1, 1, 256, 1});
  EXPECT_THAT([&] { ComputeFpgaPool(args); }, refuses("stride would be 256"));
}
#else
TEST_F(Refusals, BadDepthwise) {
  EXPECT_THAT([&] { format_dwconv_filter(&filter, table); }, refuses("1 channel, not 4"));
  filter.Resize({6, 1, 3, 3});
  EXPECT_THAT([&] { format_dwconv_filter(&filter, nullptr); }, refuses("null"));
  format_dwconv_data(&filter, &output, table, &table);
  DWconvArgs args{};
  EXPECT_THAT([&] { fill_dwconv_arg(&args, &input, &output, &filter, NONE, 0, 1, 1, 1, 1, table); },
              refuses("take 6 channels"));
  EXPECT_THAT([&] { ComputeDWConv(args); }, refuses("sub_conv_num"));
}
#endif

}  // namespace
}  // namespace paddle_mobile::test
