// How the convolution, pooling and depthwise engines take their commands, and how long they take.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>

#include "testbench/models/fpga/layer_rig.h"

namespace presil::fpga::test {
namespace {

using enum LayerKind;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

using Writes = std::vector<RegisterWrite>;

LayerJob usual(Interface interface, LayerKind kind) {
  return layer_job(interface, kind, {14, 3, 2, 1}, {13, 3, 2, 1}, 40, kind == convolution ? 50 : 0);
}

std::uint64_t& value_at(Writes& writes, std::uint32_t offset) {
  return std::ranges::find(writes, offset, &RegisterWrite::offset)->value;
}

std::vector<std::string> findings_of(Interface interface, const Writes& writes) {
  Rig rig(params_of(interface), layer_memory_bytes);
  run_writes(rig, writes);
  return rig.findings;
}

std::vector<std::string> findings_with(Interface interface, LayerKind kind, const Writes& changes) {
  Writes writes = writes_of(usual(interface, kind));
  for (const RegisterWrite& change : changes) value_at(writes, change.offset) = change.value;
  return findings_of(interface, writes);
}

auto one(const std::string& kind, const std::string& text) {
  return ElementsAre(AllOf(StartsWith("final " + kind), HasSubstr(text)));
}

// Each offset, with the lowest bit of each of its derived fields.
using DerivedFields = std::vector<std::pair<std::uint32_t, std::vector<unsigned>>>;

void expect_each_to_be_checked(Interface interface, LayerKind kind, const DerivedFields& derived) {
  const Writes right = writes_of(usual(interface, kind));
  EXPECT_THAT(findings_of(interface, right), IsEmpty());
  for (const auto& [offset, bits] : derived) {
    for (const unsigned bit : bits) {
      Writes wrong = right;
      const auto& fields = find_register(interface, offset)->fields;
      const std::uint64_t expected =
          std::ranges::find(fields, bit, &Field::low)->of(value_at(wrong, offset));
      value_at(wrong, offset) ^= std::uint64_t{1} << bit;
      EXPECT_THAT(findings_of(interface, wrong),
                  ElementsAre(AllOf(StartsWith("final bad-register"),
                                    HasSubstr(fmt::format("({:#05x}, ", offset)),
                                    HasSubstr(fmt::format(":{}) is {}, but it must be {} (", bit,
                                                          expected ^ 1, expected)))));
    }
  }
}

TEST(LayerCommands, EachDerivedFieldOfAConvolutionIsChecked) {
  DerivedFields derived{{0xC38, {0, 16, 26, 32}}};
  for (const std::uint32_t offset :
       {0xC68, 0xC70, 0xC78, 0xC80, 0xC90, 0xC98, 0xCA8, 0xCB0, 0xCB8, 0xCC0, 0xCC8, 0xCD0, 0xCD8,
        0xCE0, 0xCE8, 0xCF8, 0xD08, 0xD10, 0xD20}) {
    derived.push_back({offset, {0}});
  }
  expect_each_to_be_checked(Interface::v1, convolution, derived);
  expect_each_to_be_checked(Interface::v2, convolution, derived);
  expect_each_to_be_checked(Interface::v2_int8, convolution,
                            {{0xC08, {17, 45}},
                             {0xC10, {0, 20, 39, 50}},
                             {0xC20, {0, 16, 26}},
                             {0xC28, {16, 35, 39, 50, 54}},
                             {0xC38, {32, 43}},
                             {0xC40, {32, 48}},
                             {0xC48, {32}},
                             {0xC58, {0, 23, 46}},
                             {0xC60, {0, 24, 48}}});
}

TEST(LayerCommands, EachDerivedFieldOfPoolingAndDepthwiseIsChecked) {
  DerivedFields derived{{0x828, {0, 32}}, {0x898, {0, 32}}};
  for (std::uint32_t offset = 0x848; offset <= 0x888; offset += 8) derived.push_back({offset, {0}});
  expect_each_to_be_checked(Interface::v1, max_pooling, derived);
  derived.insert(derived.end(), {{0xE10, {0, 32}}, {0xE18, {0}}, {0xE20, {0}}});
  expect_each_to_be_checked(Interface::v2, depthwise, derived);
  expect_each_to_be_checked(Interface::v2_int8, max_pooling,
                            {{0x810, {32}},
                             {0x818, {48}},
                             {0x820, {0, 16, 32}},
                             {0x830, {0}},
                             {0x838, {0, 32}},
                             {0x840, {0, 32, 40}}});
}

// Worked out from the formulas, for the first layer of ResNet-50.
TEST(LayerCommands, HaveTheDriversValues) {
  Writes writes =
      writes_of(layer_job(Interface::v1, convolution, {224, 7, 2, 3}, {224, 7, 2, 3}, 3, 64));
  const std::map<std::uint32_t, std::uint64_t> expected{
      {0xC38, 112ULL << 32 | 1 << 26 | 37 << 16 | 112},
      {0xC78, 672},
      {0xC80, 681},
      {0xC90, 160},
      {0xC98, 7168},
      {0xCA8, 672},
      {0xCB0, 9},
      {0xCB8, 2016},
      {0xCC0, 4032},
      {0xCC8, 1},
      {0xCD0, 44},
      {0xCD8, 44},
      {0xCE0, 112},
      {0xCE8, 112},
      {0xCF8, 0},
      {0xD08, 50},
      {0xD10, 14},
      {0xD20, 16},
      {0xC00, 2}};
  for (const auto& [offset, value] : expected) EXPECT_EQ(value_at(writes, offset), value) << offset;
}

TEST(LayerCommands, ADriverMayTileAsItLikes) {
  // Wo is 7, in blocks of 3, 3 and 1.
  EXPECT_THAT(
      findings_with(Interface::v1, convolution,
                    {{0xCE0, 3}, {0xCA8, 240}, {0xCC8, 3}, {0xCE8, 1}, {0xCD0, 19}, {0xCD8, 9}}),
      IsEmpty());
  // R is 528, and Ho is 7.
  const Writes two_rows{{0xC38, 7ULL << 32 | 1 << 26 | 3 << 16 | 7}, {0xCB8, 1584}, {0xCC0, 2112}};
  EXPECT_THAT(findings_with(Interface::v1, convolution, two_rows), IsEmpty());
}

TEST(LayerCommands, OneWrongFieldOfADriversOwnTilingIsNamed) {
  const auto with = [](RegisterWrite wrong) {
    return findings_with(Interface::v1, convolution,
                         {{0xCE0, 3},
                          {0xCA8, 240},
                          {0xCC8, 3},
                          {0xCE8, 1},
                          {0xCD0, 19},
                          {0xCD8, 9},
                          {0xC38, 7ULL << 32 | 1 << 26 | 3 << 16 | 7},
                          {0xCB8, 1584},
                          {0xCC0, 2112},
                          wrong});
  };
  const auto named = [](const std::string& text) { return one("bad-register", text); };
  EXPECT_THAT(with({0xCA8, 120}), named("(0xca8, bits 63:0) is 120, but it must be 240"));
  EXPECT_THAT(with({0xCE0, 0}), named("(0xce0, bits 63:0) is 0, but it must be 3"));
  EXPECT_THAT(with({0xCC0, 2000}), named("(0xcc0, bits 63:0) is 2000, but it must be 2112"));
}

TEST(LayerCommands, AShapeThatMakesNoSenseIsRefused) {
  const auto v1 = [](LayerKind kind, RegisterWrite change) {
    return findings_with(Interface::v1, kind, {change});
  };
  EXPECT_THAT(v1(convolution, {0xC48, 0}), one("bad-register", "CONV_STEP_PIXEL.height"));
  EXPECT_THAT(v1(convolution, {0xC50, 3}), one("bad-register", "3 groups do not divide"));
  EXPECT_THAT(v1(convolution, {0xC60, 4000}), one("bad-register", "36000 elements"));
  EXPECT_THAT(v1(convolution, {0xC30, 3ULL << 32 | 17}), one("bad-register", "height of 17"));
  EXPECT_THAT(v1(convolution, {0xC08, 1ULL << 40}), one("bad-address", "the image address"));
  EXPECT_THAT(v1(depthwise, {0x840, 0}), one("bad-register", "POOLING_CHANNEL_NUMBER"));
  EXPECT_THAT(v1(max_pooling, {0x830, 3}), one("unsupported", "only padding"));
}

TEST(LayerCommands, TransposedConvolutionAndInt8DepthwiseAreUnsupported) {
  const auto transposed = one("unsupported", "transposed");
  EXPECT_THAT(findings_with(Interface::v1, convolution, {{0xD18, 0x10200}}), transposed);
  EXPECT_THAT(findings_with(Interface::v2, depthwise, {{0xE20, 2ULL << 32}}), transposed);
  EXPECT_THAT(findings_with(Interface::v2_int8, convolution, {{0xC30, 1ULL << 39}}), transposed);
  EXPECT_THAT(findings_with(Interface::v2_int8, max_pooling, {{0x800, 1}}),
              one("unsupported", "depthwise"));
}

TEST(LayerCommands, NoValueOfAnyRegisterBreaksTheDecoder) {
  Random random(11);
  for (const Interface interface : {Interface::v1, Interface::v2_int8}) {
    Rig rig(params_of(interface), memory_for(256));
    for (int i = 0; i < 3000; ++i) {
      Writes writes = writes_of(random_layer(random, interface, 256));
      std::uint64_t& value = writes[random() % writes.size()].value;
      value = random() % 2 == 0 ? random() >> random() % 64 : value ^ 1ULL << random() % 64;
      rig.findings.clear();
      const std::uint64_t interrupt = run_writes(rig, writes);
      ASSERT_EQ(rig.findings.size(), interrupt == 0 ? 1 : 0) << i;
    }
  }
}

TEST(LayerCommands, DepthwiseKeepsThePoolingRegistersBusy) {
  Rig rig(params_of(Interface::v1), layer_memory_bytes);
  for (const RegisterWrite& write : writes_of(usual(Interface::v1, depthwise))) {
    rig.platform.write(write.offset, write.value);
  }
  rig.platform.write(0xC60, 1);
  EXPECT_THAT(rig.findings, IsEmpty());
  rig.platform.write(0x840, 1);
  EXPECT_THAT(rig.findings, ElementsAre(AllOf(StartsWith("busy"), HasSubstr("(depthwise)"))));
}

std::uint64_t cycles_on(const Params& params, const LayerJob& job) {
  Rig rig(params, layer_memory_bytes);
  run_writes(rig, writes_of(job));
  return rig.cycles.at(0);
}

auto is_just_above(std::uint64_t cycles) {
  return AllOf(testing::Gt(cycles), testing::Lt(cycles + 600));
}

TEST(LayerTiming, FollowsTheArrayOrTheBus) {
  Params params = params_of(Interface::v1);
  const LayerJob deep = layer_job(Interface::v1, convolution, {56, 3, 1, 1}, {56, 3, 1, 1}, 64, 64);
  const std::uint64_t loading = (64 * 576 + 64 * 8) / 16;
  EXPECT_THAT(cycles_on(params, deep), is_just_above(loading + 19 * 56 * 2 * 36));
  const LayerJob pool = layer_job(Interface::v1, max_pooling, {56, 7, 1, 3}, {56, 7, 1, 3}, 64);
  EXPECT_THAT(cycles_on(params, pool), is_just_above(19 * 56 * 49 * 4));
  params.array = {.filters = 64, .channels = 32, .rows = 2};
  EXPECT_THAT(cycles_on(params, deep), is_just_above(loading + 28 * 56 * 18));
  params.array.channels = 576;
  EXPECT_THAT(cycles_on(params, deep), is_just_above(loading + 56 * 56 * 64 * 2 / 16));
}

}  // namespace
}  // namespace presil::fpga::test
