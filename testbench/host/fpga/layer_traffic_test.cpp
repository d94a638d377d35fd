// What the layer calls send to a fake device. The expected values are those that the original
// driver sends for the same shapes, except where a comment names one of its defects.
#include <algorithm>
#include <cctype>
#include <functional>

#include "fpga/KD/llapi/zynqmp_api.h"
#include "testbench/host/fpga/fake_device.h"
#include "testbench/host/fpga/on_board.h"

namespace paddle_mobile::test {
namespace {

using namespace fpga;
using testing::HasSubstr;

void erase_all(std::string& text, const std::string& part) {
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at)) {
    text.erase(at, part.size());
  }
}

// The calls on one line, with hexadecimal numbers bare, and a write as "offset value,".
std::string traffic_of(const std::function<void()>& call) {
  testing::internal::CaptureStdout();
  fake::recording = true;
  EXPECT_NO_THROW(call());
  fake::recording = false;
  std::string text = testing::internal::GetCapturedStdout();
  erase_all(text, "write ");
  erase_all(text, "+0x0");
  for (size_t at = text.find("0x"); at != std::string::npos; at = text.find("0x", at)) {
    text.erase(at, 2);
    while (text[at] == '0' && std::isxdigit(text[at + 1]) != 0) text.erase(at, 1);
  }
  std::ranges::replace(text, '\n', ',');
  return text;
}

class LayerTraffic : public OnBoard {
 protected:
  LayerTraffic() {
    fake::name(in_scale_, "in_scale");
    fake::name(filter_scale_, "filter_scale");
    fake::name(out_scale_, "out_scale");
  }

  static void* buffer(const char* name) {
    void* address = fpga_malloc(1 << 20);
    fake::name(address, name);
    return address;
  }

  // No two of its sizes are the same, and its rows are not aligned.
  template <typename Args>
  Args odd_layer() {
    Args args{};
    args.kernel = {.width = 4, .height = 3, .stride_w = 2, .stride_h = 3};
    args.image = {buffer("in"), in_scale_, 5, 9, 13, 2, 1};
    args.output = {buffer("out"), out_scale_};
    return args;
  }

  template <typename Args = ConvArgs>
  Args odd_conv() {
    auto args = odd_layer<Args>();
    args.sb_address = buffer("table");
    args.filter_address = buffer("filter");
    args.filter_scale_address = filter_scale_;
    args.filter_num = 10;
    args.group_num = 1;
    return args;
  }

  template <typename Args = PoolingArgs>
  Args odd_average() {
    auto args = odd_layer<Args>();
    args.mode = 1;
    args.kernel_reciprocal = 0x2F1C;
    return args;
  }

  template <typename Args = DWconvArgs>
  Args odd_depthwise() {
    auto args = odd_layer<Args>();
    args.sub_conv_num = 1;
    args.bias_address = buffer("table");
    args.filter_address = buffer("filter");
    return args;
  }

  // 32 square filters at a stride of 1, over a padded image as high as they are.
  std::string traffic_of_conv(uint32_t channels, uint32_t width, uint32_t window) {
    ConvArgs args = odd_conv();
    args.filter_num = 32;
    args.kernel = {window, window, 1, 1};
    args.image = {args.image.address, in_scale_, channels, width, window, window / 2, window / 2};
    return traffic_of([&] { ComputeBasicConv(args); });
  }

  float in_scale_[2] = {0.25, 4};
  float filter_scale_[2] = {0.125, 8};
  float out_scale_[2] = {1, 1};
};

#if defined(PADDLE_MOBILE_FPGA_KD)

const std::string odd_window_and_images =
    "kw=4 kh=3 sw=2 sh=3 in.addr=in in.scale=in_scale in.c=5 in.w=9 in.h=13 in.pad_w=2 in.pad_h=1 "
    "out.addr=out out.scale=out_scale";

TEST_F(LayerTraffic, Convolution) {
  const std::string expected =
      "ioctl drv 40704715 conv relu=1 table=table filter=filter filter.scale=filter_scale n=10 "
      "g=1 " +
      odd_window_and_images + ",";
  ConvArgs args = odd_conv();
  args.output.activation = {LEAKYRELU, 0};
  EXPECT_EQ(traffic_of([&] { ComputeBasicConv(args); }), expected);
  auto own = odd_conv<zynqmp::ConvArgs>();
  own.relu_enabled = true;
  EXPECT_EQ(traffic_of([&] { zynqmp::compute_fpga_conv_basic(own); }), expected);
  EXPECT_EQ(traffic_of([&] { zynqmp::compute_fpga_conv({.split_num = 1, .conv_arg = &own}); }),
            expected);
}

TEST_F(LayerTraffic, Pooling) {
  const std::string expected =
      "ioctl drv 40584716 pool mode=1 factor=2f1c " + odd_window_and_images + " out.w=5 out.h=5,";
  const PoolingArgs args = odd_average();
  EXPECT_EQ(traffic_of([&] { ComputeFpgaPool(args); }), expected);
  auto own = odd_average<zynqmp::PoolingArgs>();
  EXPECT_THAT([&] { zynqmp::compute_fpga_pool(own); }, refuses("must be 5 and 5"));
  own.out_width = own.out_height = 5;
  EXPECT_EQ(traffic_of([&] { zynqmp::compute_fpga_pool(own); }), expected);
}

TEST_F(LayerTraffic, Depthwise) {
  const std::string expected = "ioctl drv 4068471f dwconv relu=1 table=table filter=filter " +
                               odd_window_and_images + " out.w=5 out.h=5 sub=1,";
  DWconvArgs args = odd_depthwise();
  args.output.activation = {LEAKYRELU, 0};
  EXPECT_EQ(traffic_of([&] { ComputeDWConv(args); }), expected);
  auto own = odd_depthwise<zynqmp::DWconvArgs>();
  own.relu_enabled = true;
  own.out_width = own.out_height = 5;
  EXPECT_EQ(traffic_of([&] { zynqmp::compute_fpga_dwconv(own); }), expected);
}

#elif defined(PADDLE_MOBILE_FPGA_INT8)

TEST_F(LayerTraffic, Convolution) {
  ConvArgs args = odd_conv();
  args.relu_enabled = true;
  EXPECT_EQ(traffic_of([&] { ComputeBasicConv(args); }),
            "read 0 0,80 0,c08 1c004:94000a,c10 40200:280000a,c18 c0002:80005064,c20 2800:47f0040,"
            "c28 14c40108:400005,c30 0:0,c38 2005:out,c40 400004:table,c48 800:filter,"
            "c50 2000d:in,c58 4000:c0000140,c60 20000:3000002,c00 0:3,read 0 4,");
  EXPECT_THAT(out_scale_, testing::ElementsAre(1, 1));
}

TEST_F(LayerTraffic, BlocksFitTheImageBuffer) {
  EXPECT_THAT(traffic_of_conv(512, 21, 3),
              AllOf(HasSubstr("c10 40100:40000200,"), HasSubstr("c60 b0000:41000031,")));
  // The one window too many stays in the block.
  EXPECT_THAT(traffic_of_conv(128, 20, 3),
              AllOf(HasSubstr("c10 500a00:a0000080,"), HasSubstr("c60 10000:59000059,")));
}

TEST_F(LayerTraffic, Pooling) {
  PoolingArgs args = odd_average();
  const std::string start =
      "read 0 0,80 0,808 0:in,810 20:out,818 203030301000e,820 f00040004,828 5,830 3700000040,"
      "838 c000000040,";
  // D22: the factor is the fp16's value, 0.11108, and not its bits as an integer.
  EXPECT_EQ(traffic_of([&] { ComputeFpgaPool(args); }),
            start + "840 1013de38000,848 a0000000a,800 4,read 0 8,");
  args.mode = 0;
  EXPECT_EQ(traffic_of([&] { ComputeFpgaPool(args); }),
            start + "840 1013f800000,848 a0000000a,800 8,read 0 8,");
}

#else

std::string by_board(const char* v1, const char* v2) { return board == "v1" ? v1 : v2; }

// D8: the activation is cleared at the end.
const std::string scale_and_clear = "read 80 3f00000040000000,90 0,";

const std::string odd_pooling_geometry =
    "818 90000000d,820 400000003,828 500000005,830 200000001,838 200000003,840 5," +
    by_board("848 30,850 3a,858 50,860 90,868 30,870 90,",
             "848 40,850 3a,858 60,860 c0,868 40,870 c0,") +
    "878 20,880 20,888 f,898 a0000000a,";

TEST_F(LayerTraffic, Convolution) {
  ConvArgs args = odd_conv();
  args.output.activation = {LEAKYRELU, 0};
  EXPECT_EQ(traffic_of([&] { ComputeBasicConv(args); }),
            "90 100000000,80 0,c28 9:d,c30 4:3,c38 5:8010005,c40 2:1,c48 2:3,c50 0:1,c58 0:a,"
            "c60 0:5,d28 40800000:3e800000,d30 41000000:3e000000,c08 0:in,c10 0:filter,"
            "c18 0:table,c20 0:out,c68 0:a,c70 0:5," +
                by_board("c78 0:30,c80 0:3a,", "c78 0:40,c80 0:4a,") +
                "c90 0:40,c98 0:40,ca8 0:28,cb0 0:a," +
                by_board("cb8 0:180,cc0 0:1b0,", "cb8 0:200,cc0 0:240,") +
                "cc8 0:2,cd0 0:5,cd8 0:3,ce0 0:4,ce8 0:1,cf8 0:1,d08 0:7f,d10 0:53,d18 0:0,"
                "d20 0:4,c00 0:2,read 0 4," +
                scale_and_clear);
  EXPECT_THAT(out_scale_, testing::ElementsAre(0.5, 2));
}

TEST_F(LayerTraffic, BlocksFitTheImageBuffer) {
  EXPECT_THAT(traffic_of_conv(512, 60, 3),
              HasSubstr("cc8 0:4,cd0 0:281,cd8 0:101,ce0 0:12,ce8 0:6,"));
  // The one window too many stays in the block.
  EXPECT_THAT(traffic_of_conv(512, 20, 3),
              HasSubstr("cc8 0:1,cd0 0:2c1,cd8 0:2c1,ce0 0:14,ce8 0:14,"));
}

TEST_F(LayerTraffic, ValuesAtTheEndsOfTheirRanges) {
  EXPECT_THAT(traffic_of_conv(128, 12, 9),
              AllOf(HasSubstr("cb8 0:fffffa00,"), HasSubstr("d08 0:ffffffff,")));
  EXPECT_THAT(traffic_of_conv(16, 1, 1), AllOf(HasSubstr("ce0 0:1,"), HasSubstr("d08 0:1fe,")));
}

TEST_F(LayerTraffic, Groups) {
  ConvArgs args = odd_conv();
  args.image.channels = 6;
  args.group_num = 2;
  EXPECT_THAT(traffic_of([&] { ComputeBasicConv(args); }),
              AllOf(HasSubstr("c50 0:2,c58 0:a,c60 0:6,"), HasSubstr("c68 0:5,c70 0:3,"),
                    HasSubstr("c90 0:30,"), HasSubstr("d20 0:4,")));
}

TEST_F(LayerTraffic, Pooling) {
  const PoolingArgs args = odd_average();
  EXPECT_EQ(traffic_of([&] { ComputeFpgaPool(args); }),
            "90 0,80 0,808 0:in,810 0:out," + odd_pooling_geometry + "890 12f1c,800 0,read 0 8," +
                scale_and_clear);
}

TEST_F(LayerTraffic, Depthwise) {
  DWconvArgs args = odd_depthwise();
  args.output.activation = {LEAKYRELU, 0};
  // D19: the original does not write 0x090.
  EXPECT_EQ(traffic_of([&] { ComputeDWConv(args); }),
            "90 100000000,80 0,808 0:in,810 0:out,e08 table:filter," +
                by_board("e10 c0:40,e20 1:c0,e18 0:10,", "e10 180:80,e20 1:180,e18 0:20,") +
                odd_pooling_geometry + "e00 0:0,read 0 8," + scale_and_clear);
}

#endif

}  // namespace
}  // namespace paddle_mobile::test
