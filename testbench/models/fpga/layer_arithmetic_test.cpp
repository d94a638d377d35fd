// What the convolution, pooling and depthwise engines write, against the oracle.
#include <gmock/gmock.h>

#include <cfenv>
#include <cmath>
#include <cstring>

#include "models/base/matrix/byte_product.h"
#include "models/base/simd/dispatch.h"
#include "testbench/models/fpga/layer_oracle.h"
#include "testbench/models/fpga/layer_rig.h"
#include "testbench/models/fpga/oracle.h"

namespace presil::fpga::test {
namespace {

using enum LayerKind;
using testing::IsEmpty;

constexpr std::byte untouched{0xA5};

std::span<std::byte> output_of(Rig& rig, const LayerJob& job) {
  constexpr std::size_t margin = 256;
  return rig.at(job.command.output, operation_of(job.command).output.extent() + margin);
}

// The curves are those of the bypass, whose own tests hold them to tighter bounds.
testing::AssertionResult is_right(const Layer& layer, const std::vector<float>& row, std::size_t i,
                                  std::uint32_t bits) {
  if (layer.activation <= Activation::leaky_relu) {
    const std::uint32_t expected = oracle::stored(layer, row[i]);
    if (bits == expected) return testing::AssertionSuccess();
    return testing::AssertionFailure() << std::hex << bits << " is not " << expected;
  }
  const float partner = layer.activation == Activation::softmax ? row[i ^ 1] : 0;
  const double ideal = oracle::ideal(layer.activation, row[i], partner);
  const double found = oracle::decode(Type::fp16, bits);
  if (std::isnan(ideal) ? bits == 0x7E00 : std::abs(found - ideal) < 0x1p-10) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << found << " is not near " << ideal;
}

void expect_as_the_oracle(Rig& rig, const LayerJob& job, std::uint64_t scale) {
  const Layer& layer = job.command.layer;
  const std::size_t size = size_of(layer.type);
  const auto rows = oracle::layer_values(job.command, rig.bytes.data());
  const std::size_t pitch = round_up(rows[0].size(), layer.row_alignment);
  std::vector<std::byte> rest(output_of(rig, job).begin(), output_of(rig, job).end());
  double largest = 0;
  for (std::size_t y = 0; y < rows.size(); ++y) {
    for (std::size_t i = 0; i < (layer.type == Type::int8 ? pitch : rows[y].size()); ++i) {
      std::uint32_t bits = 0;
      std::memcpy(&bits, &rest[(y * pitch + i) * size], size);
      std::fill_n(&rest[(y * pitch + i) * size], size, untouched);
      ASSERT_TRUE(i < rows[y].size() ? bool(is_right(layer, rows[y], i, bits)) : bits == 0)
          << "row " << y << ", element " << i << " is " << std::hex << bits;
      largest = std::fmax(largest, std::abs(oracle::decode(layer.type, bits)));
    }
  }
  EXPECT_EQ(std::ranges::count(rest, untouched), std::ssize(rest)) << "it wrote outside its rows";
  EXPECT_EQ(scale, oracle::scale(oracle::encode(Type::fp32, largest)));
}

// The first way is held against the oracle, and the others against it.
void check_on_every_target(Rig& rig, LayerJob job) {
  SCOPED_TRACE(description_of(job.command.layer));
  job.restarts_scale = true;
  std::optional<std::pair<std::vector<std::byte>, std::uint64_t>> first;
  for (const simd::Target target : simd::supported_targets()) {
    for (const bool vnni : {true, false}) {
      simd::current_target() = target;
      matrix::may_use_vnni() = vnni;
      const std::span<std::byte> output = output_of(rig, job);
      std::ranges::fill(output, untouched);
      ASSERT_EQ(run_writes(rig, writes_of(job)), job.command.layer.kind == convolution ? 4 : 8)
          << testing::PrintToString(rig.findings);
      const std::pair result(std::vector(output.begin(), output.end()),
                             rig.platform.read(scale_offset));
      if (!first) expect_as_the_oracle(rig, job, first.emplace(result).second);
      ASSERT_TRUE(result == *first)
          << "target " << target << (vnni ? " with" : " without") << " VNNI";
    }
  }
  EXPECT_THAT(rig.findings, IsEmpty());
}

class LayerArithmetic : public testing::TestWithParam<Interface> {
 protected:
  void check(const LayerJob& job) {
    fill_inputs(random, job, rig.bytes.data());
    check_on_every_target(rig, job);
  }

  Random random{7};
  Rig rig{params_of(GetParam()), layer_memory_bytes};
};

TEST_P(LayerArithmetic, RandomLayersMatchTheOracleOnEveryTarget) {
  for (int i = 0; i < 400 && !HasFailure(); ++i) check(random_layer(random, GetParam(), 4096));
}

TEST_P(LayerArithmetic, LayersThatAreCutIntoBlocksMatchTheOracle) {
  check(layer_job(GetParam(), convolution, {41, 3, 1, 1}, {40, 3, 1, 1}, 32, 20));
  check(layer_job(GetParam(), convolution, {3, 3, 1, 1}, {3, 3, 1, 1}, 256, 200));
  check(layer_job(GetParam(), convolution, {3}, {5}, 16, 1100));
  check(layer_job(GetParam(), convolution, {1}, {2}, 1024, 1000));
  check(layer_job(GetParam(), convolution, {64, 7, 2, 3}, {64, 7, 2, 3}, 3, 64));
}

// Pairs of these products overflow 16 bits, and their sums are too long for a float.
TEST_P(LayerArithmetic, TheDeepestFilterIsSummedExactly) {
  const bool is_int8 = GetParam() == Interface::v2_int8;
  const LayerJob job = layer_job(GetParam(), convolution, {1}, {3}, is_int8 ? 8192 : 32768, 32);
  fill_inputs(random, job, rig.bytes.data());
  const Operation operation = operation_of(job.command);
  std::ranges::fill(rig.at(job.command.image, operation.inputs()[0].extent()), std::byte{0x7B});
  std::ranges::fill(rig.at(job.command.filters, operation.inputs()[1].extent()), std::byte{0x80});
  const auto table = rig.at(job.command.table, operation.inputs()[2].extent());
  const std::vector<float> entries(64, is_int8 ? 0x1p-21F : 0x1p-8F);
  std::ranges::copy(std::as_bytes(std::span(entries)), table.begin());
  check_on_every_target(rig, job);
}

INSTANTIATE_TEST_SUITE_P(Boards, LayerArithmetic,
                         testing::Values(Interface::v1, Interface::v2, Interface::v2_int8),
                         [](const auto& it) { return std::to_string(it.index); });

TEST(Layers, AnImageOfZerosWithItsInfiniteScaleGivesTheBiases) {
  Rig rig(params_of(Interface::v1), layer_memory_bytes);
  LayerJob job = layer_job(Interface::v1, convolution, {1}, {1}, 16, 2);
  job.command.layer.image_scale = {0, std::numeric_limits<float>::infinity()};
  std::ranges::fill(rig.at(job.command.filters, 512), std::byte{5});
  const std::array table{1.5F, -2.0F, 0.0F, 0.0F, 1.0F, 1.0F};
  std::memcpy(rig.at(job.command.table, sizeof table).data(), table.data(), sizeof table);
  ASSERT_EQ(run_writes(rig, writes_of(job)), 4);
  std::array<std::uint16_t, 2> output{};
  std::memcpy(output.data(), rig.at(job.command.output, 4).data(), 4);
  EXPECT_THAT(output, testing::ElementsAre(0x3E00, 0xC000));
}

TEST(Layers, TheCallersRoundingModeHasNoEffect) {
  Rig rig(params_of(Interface::v1), layer_memory_bytes);
  Random random(3);
  for (const LayerKind kind : {convolution, average_pooling, depthwise}) {
    const LayerJob job = layer_job(Interface::v1, kind, {9, 3, 1, 1}, {9, 3, 1, 1}, 24);
    fill_inputs(random, job, rig.bytes.data());
    std::ranges::fill(output_of(rig, job), untouched);
    const std::vector<RegisterWrite> writes = writes_of(job);
    std::fesetround(FE_UPWARD);
    run_writes(rig, writes);
    std::fesetround(FE_TONEAREST);
    expect_as_the_oracle(rig, job, rig.platform.read(scale_offset));
  }
}

}  // namespace
}  // namespace presil::fpga::test
