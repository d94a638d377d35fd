// Where the format_ calls put each weight, bias and scale. The positions are worked out by hand.
#include <map>
#include <numeric>

#include "testbench/host/fpga/layers.h"

namespace paddle_mobile::test {
namespace {

using namespace fpga;
using testing::ElementsAre;
using Weights = OnBoard;
using Sparse = std::map<size_t, float>;  // the values that are not 0, by index

LoDTensor sparse_filter(const DDim& dims, const Sparse& weights) {
  std::vector<float> values(LoDTensor().Resize(dims).numel());
  for (const auto& [index, weight] : weights) values[index] = weight;
  return tensor_of(dims, values);
}

template <typename T>
Sparse content_of(const LoDTensor& filter) {
  Sparse content;
  for (size_t i = 0; i < filter.capacity() / sizeof(T); ++i) {
    const T value = filter.data<T>()[i];
    if (value != 0) content[i] = sizeof(T) == 1 ? static_cast<float>(value) : to_float(value);
  }
  return content;
}

TEST_F(Weights, FiltersAreReorderedAndInterleaved) {
  // 33 filters of 3 channels, 2 rows and 3 columns: 18 weights each, padded to 32.
  const auto at = [](size_t n, size_t c, size_t y, size_t x) { return n * 18 + c * 6 + y * 3 + x; };
  LoDTensor filter = sparse_filter({33, 3, 2, 3}, {{at(0, 1, 0, 0), 1},
                                                   {at(0, 0, 1, 0), 2},
                                                   {at(0, 2, 1, 2), 3},
                                                   {at(1, 0, 0, 0), 4},
                                                   {at(4, 0, 0, 0), 5},
                                                   {at(8, 0, 0, 0), 6},
                                                   {at(31, 2, 1, 2), 7},
                                                   {at(32, 0, 0, 1), 8}});
  format_filter(&filter, 127, 1);
  EXPECT_EQ(filter.capacity(), 64 * 32);
  EXPECT_EQ(content_of<int8_t>(filter),
            (Sparse{{1, 1}, {9, 2}, {33, 3}, {16, 4}, {512, 5}, {128, 6}, {1009, 7}, {1027, 8}}));
}

TEST_F(Weights, EachGroupIsPaddedTo32Filters) {
  LoDTensor filter = sparse_filter({6, 1, 1, 1}, {{2, 1}, {3, 2}, {4, 3}});
  format_filter(&filter, 127, 2);
  EXPECT_EQ(filter.capacity(), 64 * 16);
  EXPECT_EQ(content_of<int8_t>(filter), (Sparse{{32, 1}, {512, 2}, {528, 3}}));
}

TEST_F(Weights, AFullyConnectedMatrixIsTransposed) {
  // 4 rows, for 2 channels of 2 columns, by 3 outputs.
  LoDTensor filter = sparse_filter({3, 2, 1, 2}, {{1, 1}, {3, 2}, {8, 3}});
  format_fc_filter(&filter, 127);
  EXPECT_EQ(content_of<int8_t>(filter), (Sparse{{16, 1}, {2, 2}, {33, 3}}));
}

TEST_F(Weights, RoundHalfAwayFromZeroAndSaturate) {
  LoDTensor filter = tensor_of({1, 6, 1, 1}, {0.25, -0.25, 1.25, -1.2, 70, -100});
  EXPECT_EQ(filter_find_max(&filter), 100);
  format_filter(&filter, 63.5, 1);
  EXPECT_EQ(content_of<int8_t>(filter),
            (Sparse{{0, 1}, {1, -1}, {2, 3}, {3, -2}, {4, 127}, {5, -127}}));
  EXPECT_THAT(filter.scale, ElementsAre(0.5, 2));
}

TEST_F(Weights, AFilterOfZerosStaysZero) {
  LoDTensor filter = sparse_filter({2, 2, 1, 1}, {});
  format_filter(&filter, filter_find_max(&filter), 1);
  EXPECT_EQ(content_of<int8_t>(filter), Sparse{});
}

TEST_F(Weights, LongOrManyFiltersAreSplit) {
  const auto division = [](const DDim& dims, int groups) {
    LoDTensor filter;
    filter.Resize(dims);
    return std::pair(get_plit_num(&filter), get_filter_num_per_div(&filter, groups));
  };
  EXPECT_EQ(division({2048, 64, 1, 1}, 1), std::pair(1, 2048));
  EXPECT_EQ(division({2049, 64, 1, 1}, 1), std::pair(2, 2048));
  EXPECT_EQ(division({512, 512, 3, 3}, 1), std::pair(3, 224));
  EXPECT_EQ(division({1000, 2048, 1, 1}, 1), std::pair(2, 512));
  EXPECT_EQ(division({24, 4, 3, 3}, 2), std::pair(1, 12));
  EXPECT_EQ(get_aligned_filter_element_num(147), 160);
}

TEST_F(Weights, BiasesAndScalesAlternateInFoursWithinEachGroup) {
  std::vector<float> values(20);
  std::iota(values.begin(), values.end(), 1);
  float* table = values.data();
  format_bias_scale_array(&table, 5, 10);
  EXPECT_THAT(std::vector(table, table + 16),
              ElementsAre(1, 2, 3, 4, 11, 12, 13, 14, 5, 0, 0, 0, 15, 0, 0, 0));
  EXPECT_THAT(std::vector(table + 16, table + 32),
              ElementsAre(6, 7, 8, 9, 16, 17, 18, 19, 10, 0, 0, 0, 20, 0, 0, 0));
  fpga_free(table);
}

#ifndef PADDLE_MOBILE_FPGA_INT8
TEST_F(Weights, DepthwiseWeightsAreScaledAndStoredByPixel) {
  LoDTensor filter = tensor_of({2, 1, 1, 2}, {1, 2, 3, 4});
  float scales[] = {10, -0.5};
  format_dwconv_filter(&filter, scales);
  EXPECT_EQ(filter.capacity(), 2 * alignment * sizeof(half));
  EXPECT_EQ(content_of<half>(filter),
            (Sparse{{0, 10}, {1, -1.5}, {alignment, 20}, {alignment + 1, -2}}));
}

TEST_F(Weights, DepthwiseBiasesArePaddedTo16) {
  float* biases = device_array({1, -2});
  format_bias_array(&biases, 2);
  const auto* packed = reinterpret_cast<half*>(biases);
  std::vector<half> expected{to_half(1), to_half(-2)};
  expected.resize(16);
  EXPECT_EQ(std::vector(packed, packed + 16), expected);
  fpga_free(biases);
}
#endif

}  // namespace
}  // namespace paddle_mobile::test
