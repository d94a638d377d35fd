// The feed and add kernels give right results on aligned, unaligned and batched shapes.
#include <cmath>
#include <random>

#include "operators/kernel/elementwise_add_kernel.h"
#include "operators/kernel/elementwise_add_relu_kernel.h"
#include "operators/kernel/feed_kernel.h"
#include "testbench/host/fpga/on_board.h"

namespace paddle_mobile::test {
namespace {

constexpr bool calibrated = board.starts_with("v2");

std::vector<float> random_values(const DDim& dims, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<float> values(LoDTensor().Resize(dims).numel());
  for (float& value : values) value = static_cast<float>(static_cast<int>(random() % 255) - 127);
  return values;
}

struct Feed {
  explicit Feed(const DDim& dims) {
    out.Resize(dims).mutable_data<float>();
    kernel.Init(&param);
  }
  template <typename T>
  LoDTensor& operator()(const std::vector<float>& values, T* to) {
    for (const float value : values) *to++ = static_cast<T>(value);
    kernel.Compute(param);
    return out;
  }
  LoDTensor& operator()(const std::vector<float>& values) {
    return int8_board ? (*this)(values, inputs[0].mutable_data<int8_t>())
                      : (*this)(values, inputs[0].mutable_data<float>());
  }

  std::vector<LoDTensor> inputs{1};
  LoDTensor out;
  operators::FeedParam<FPGA> param{&inputs, &out};
  operators::FeedKernel<FPGA, float> kernel;
};

class Kernels : public OnBoard, public testing::WithParamInterface<DDim> {};

TEST_P(Kernels, FeedEveryElementAgainAndAgain) {
  Feed feed(GetParam());
  for (const unsigned seed : {1, 2}) {
    const std::vector<float> values = random_values(GetParam(), seed);
    EXPECT_EQ(fetch(feed(values)), values);
    feed.kernel.Compute(feed.param);
    EXPECT_EQ(fetch(feed.out), values);
  }
}

TEST_P(Kernels, FeedInt8) {
  Feed feed(GetParam());
  const std::vector<float> values = random_values(GetParam(), 3);
  auto* input = feed.inputs[0].mutable_data<int8_t>();
  if (board == "kd") {
    EXPECT_THAT([&] { feed(values, input); }, refuses("no int8"));
  } else {
    EXPECT_EQ(fetch(feed(values, input)), values);
  }
}

TEST_P(Kernels, FeedExternalData) {
  using T = std::conditional_t<int8_board, int8_t, float>;
  const std::vector<float> values = random_values(GetParam(), 4);
  std::vector<T> heap(values.size());
  auto* device = static_cast<T*>(fpga::fpga_malloc(values.size() * sizeof(T)));
  for (T* external : {heap.data(), device}) {
    Feed feed(GetParam());
    feed.inputs[0].init(type_id<T>());
    feed.inputs[0].external_data = external;
    EXPECT_EQ(fetch(feed(values, external)), values);
    EXPECT_EQ(feed.inputs[0].external_data, nullptr);
  }
  if (int8_board) return;
  EXPECT_EQ(device[0], values[0]);  // still the caller's
  fpga::fpga_free(device);
}

template <typename Kernel>
void check_add(const DDim& dims, float lowest) {
  const std::vector<float> xs = random_values(dims, 5);
  const std::vector<float> ys = random_values(dims, 6);
  LoDTensor x = Feed(dims)(xs);
  LoDTensor y = Feed(dims)(ys);
  LoDTensor out;
  out.Resize(dims).init(kTypeId_t::fp16);
  x.scale[0] = 3;
  y.scale[0] = 1;
  out.scale[0] = 4;
  operators::ElementwiseAddParam<FPGA> param(&x, &y, &out);
  Kernel kernel;
  kernel.Init(&param);
  kernel.Compute(param);

  std::vector<float> expected(xs.size());
  float largest = 0;
  for (size_t i = 0; i < xs.size(); ++i) {
    const float sum = std::max(lowest, calibrated ? (3 * xs[i] + ys[i]) / 4 : xs[i] + ys[i]);
    expected[i] = int8_board ? std::round(sum) : sum;
    largest = std::max(largest, std::abs(sum));
  }
  EXPECT_EQ(fetch(out), expected);
  EXPECT_FLOAT_EQ(out.scale[0], int8_board ? 4 : largest / 127);
}

TEST_P(Kernels, Add) { check_add<operators::ElementwiseAddKernel<FPGA, float>>(GetParam(), -1000); }

TEST_P(Kernels, AddRelu) {
  check_add<operators::ElementwiseAddReluKernel<FPGA, float>>(GetParam(), 0);
}

INSTANTIATE_TEST_SUITE_P(Shapes, Kernels,
                         testing::Values(DDim{1, 1, 1, 1}, DDim{1, 16, 2, 2}, DDim{1, 8, 2, 2},
                                         DDim{1, 3, 2, 3}, DDim{1, 3, 5, 7}, DDim{2, 16, 2, 2},
                                         DDim{3, 5, 3, 7}, DDim{1, 3, 61, 61},
                                         DDim{1, 1, 66'000, 1}, DDim{1, 1, 1, 66'001}));

TEST_F(OnBoard, AddRefusesADenseBatch) {
  LoDTensor x;
  LoDTensor out;
  x.Resize({2, 3, 5, 7}).mutable_data(int8_board ? kTypeId_t::int8 : kTypeId_t::fp16);
  x.scale[0] = out.Resize(x.dims()).scale[0] = 1;
  operators::ElementwiseAddParam<FPGA> param(&x, &x, &out);
  operators::ElementwiseAddReluKernel<FPGA, float> kernel;
  const auto add = [&] {
    kernel.Init(&param);
    kernel.Compute(param);
  };
  EXPECT_THAT(add, refuses("bytes are needed"));
}

TEST_F(OnBoard, FeedCopiesOtherRanks) {
  Feed feed({1, 3});
  const float* out = feed({1, 2, 3}, feed.inputs[0].mutable_data<float>()).data<float>();
  EXPECT_THAT(std::vector(out, out + 3), testing::ElementsAre(1, 2, 3));
}

}  // namespace
}  // namespace paddle_mobile::test
