// The driver's calls: what they compute, and what they refuse.
#include <cmath>
#include <thread>

#include "fpga/KD/llapi/zynqmp_api.h"
#include "testbench/host/fpga/on_board.h"

namespace paddle_mobile::test {
namespace {

using namespace fpga;
using Driver = OnBoard;

template <typename T>
struct Array {
  Array(size_t count, T value) : count(count) {
    std::fill_n(data, count, value);
    flush();
  }
  void flush() const { fpga_flush(data, count * sizeof(T)); }
  [[nodiscard]] std::vector<T> fetch() const {
    fpga_invalidate(data, count * sizeof(T));
    return {data, data + count};
  }

  size_t count;
  LoDTensor owner;
  T* data = owner.mutable_data<T>({static_cast<int64_t>(count)});
};

BypassArgs narrowing(void* from, void* to, uint32_t c, uint32_t h = 1, uint32_t w = 1) {
  return {DATA_TYPE_FP32, DATA_TYPE_FP16, LAYOUT_HWC, LAYOUT_HWC, {from, nullptr, c, w, h}, {to}};
}

EWAddArgs sum(void* x, void* y, void* out, uint32_t count) {
  static float unit = 1;
  EWAddArgs args{};
  args.const0 = args.const1 = board == "v2-int8" ? 1 : 0x3C00;
  args.image0 = {x, &unit, count, 1, 1};
  args.image1 = {y, &unit, count, 1, 1};
  args.output = {out, board == "v2-int8" ? &unit : nullptr};
  return args;
}

TEST_F(Driver, ConvertsADenseImageWithoutOverrun) {
  const Array<float> in(105, 1.5F);
  const Array<half> out(105, 0);
  PerformBypass(narrowing(in.data, out.data, 3, 5, 7));
  EXPECT_EQ(out.fetch(), std::vector(105, to_half(1.5F)));
}

TEST_F(Driver, ConvertsASliceAndLeavesItsNeighbours) {
  const Array<float> in(1000, 1.5F);
  const Array<half> out(1000, 7);
  PerformBypass(narrowing(in.data + 3, out.data + 5, 3, 5, 7));
  std::vector<half> expected(1000, 7);
  std::fill_n(&expected[5], 105, to_half(1.5F));
  EXPECT_EQ(out.fetch(), expected);
}

TEST_F(Driver, TheScaleOfALongBypassCoversAllOfIt) {
  const Array<float> in(1 << 22, 1);
  const Array<half> out(1 << 22, 0);
  in.data[77] = -254;
  in.flush();
  std::array<float, 2> scale{};
  BypassArgs args = narrowing(in.data, out.data, 1 << 22);
  args.output.scale_address = scale.data();
  PerformBypass(args);
  EXPECT_THAT(scale, testing::ElementsAre(2, 0.5));
}

TEST_F(Driver, ANegativeSlopeWorksAndDoesNotLinger) {
  const Array<float> in(32, -3);
  const Array<half> out(32, 0);
  BypassArgs args = narrowing(in.data, out.data, 32);
  args.output.activation = {LEAKYRELU, to_half(-0.5F)};
  if (board == "kd") {
    EXPECT_THAT([&] { PerformBypass(args); }, refuses("config_inplace"));
    return;
  }
  PerformBypass(args);
  EXPECT_EQ(out.fetch(), std::vector(32, to_half(1.5F)));
  PerformBypass(narrowing(in.data, out.data, 32));
  EXPECT_EQ(out.fetch(), std::vector(32, to_half(-3)));
}

TEST_F(Driver, RefusesWhatWouldGoWrong) {
  const Array<float> in(64, 1);
  const Array<half> out(64, 0);
  std::vector<float> heap(64);
  void* freed = fpga_malloc(256);
  fpga_free(freed);
  fpga_free(freed);
  for (void* source : {static_cast<void*>(heap.data()), freed}) {
    EXPECT_THAT([&] { PerformBypass(narrowing(source, out.data, 64)); },
                refuses("not in a live buffer"));
    EXPECT_THAT([&] { fpga_flush(source, 4); }, refuses("not in a live buffer"));
  }
  EXPECT_THAT([&] { PerformBypass(narrowing(in.data, out.data, 65)); },
              refuses("260 bytes are needed"));
  EXPECT_THAT([&] { PerformBypass(narrowing(in.data, in.data, 64)); }, refuses("overlaps"));
  EXPECT_THAT([&] { PerformBypass(narrowing(in.data, out.data, ~0U, ~0U, ~0U)); },
              refuses("too large"));
  EXPECT_THAT([&] { fpga_invalidate(out.data + 1, 128); }, refuses("has 126"));
  EXPECT_THAT([&] { ComputeFpgaEWAdd(sum(in.data, in.data, out.data, 200)); },
              refuses("padded rows"));
  EXPECT_THAT([] { fpga_malloc(size_t{1} << 40); }, refuses("Cannot allocate memory"));
  BypassArgs args = narrowing(out.data, in.data, 16);
  args.input_data_type = DATA_TYPE_INT8;
  args.output_data_type = DATA_TYPE_FP32;
  EXPECT_THAT([&] { PerformBypass(args); }, refuses("int8"));
}

TEST_F(Driver, ClosesAndReopens) {
  const Array<float> in(16, 2);
  const Array<half> out(16, 0);
  close_device();
  EXPECT_THAT([] { fpga_malloc(1); }, refuses("open_device"));
  EXPECT_THAT([&] { PerformBypass(narrowing(in.data, out.data, 16)); }, refuses("open_device"));
  EXPECT_GE(open_device(), 0);
  PerformBypass(narrowing(in.data, out.data, 16));
  EXPECT_EQ(out.fetch(), std::vector(16, to_half(2)));
}

TEST_F(Driver, ServesSeveralThreads) {
  std::vector<std::jthread> threads;
  for (const float value : {1.0F, 2.0F, 3.0F, 4.0F}) {
    threads.emplace_back([value] {
      for (int i = 0; i < 50; ++i) {
        const Array<float> in(500, value);
        const Array<half> out(500, 0);
        PerformBypass(narrowing(in.data, out.data, 500));
        ASSERT_EQ(out.fetch(), std::vector(500, to_half(value)));
      }
    });
  }
}

#ifdef PADDLE_MOBILE_FPGA_INT8
TEST_F(Driver, AddsInt8OnTheEngineAtAnyLength) {
  for (const uint32_t count : {32, (1 << 21) + 64}) {
    const Array<int8_t> x(count, 30);
    const Array<int8_t> y(count, 50);
    const Array<int8_t> out(count, 1);
    EWAddArgs args = sum(x.data, y.data, out.data, count);
    args.const1 = -2;
    ComputeFpgaEWAdd(args);
    EXPECT_EQ(out.fetch(), std::vector<int8_t>(count, -70));
    args.relu_enabled = true;
    ComputeFpgaEWAdd(args);
    EXPECT_EQ(out.fetch(), std::vector<int8_t>(count, 0));
    float other = 2;
    args.image1.scale_address = &other;
    EXPECT_THAT([&] { ComputeFpgaEWAdd(args); }, refuses("one scale for both"));
  }
}
#else
TEST_F(Driver, ExpandFixesTheArguments) {
  const Array<half> x(32, to_half(1));
  const Array<half> out(32, 0);
  EWAddArgs args = sum(x.data, x.data, out.data, 32);
  expand_EW_arg(&args);
  args.const0 = 0;
  ComputeFpgaEWAdd(args);
  EXPECT_EQ(out.fetch(), std::vector(32, to_half(2)));
}
#endif

#ifdef PADDLE_MOBILE_FPGA_KD
TEST_F(Driver, InplaceReluLastsUntilReset) {
  const Array<half> x(16, to_half(-1));
  const Array<half> out(16, 1);
  const ImageInputArgs image{x.data, nullptr, 16, 1, 1};
  const zynqmp::EWAddArgs args{false, 0x3C00, 0x3C00, image, image, {out.data}};
  zynqmp::config_inplace({.relu_enable = true});
  zynqmp::compute_fpga_ewadd(args);
  EXPECT_EQ(out.fetch(), std::vector<half>(16, 0));
  zynqmp::reset_device();
  zynqmp::compute_fpga_ewadd(args);
  EXPECT_EQ(out.fetch(), std::vector(16, to_half(-2)));
}
#endif

}  // namespace
}  // namespace paddle_mobile::test
