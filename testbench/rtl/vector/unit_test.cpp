// The vector unit's RTL against the model, bit for bit and cycle for cycle, in both generations.
#include <gmock/gmock.h>

#include <cstring>
#include <set>

#include "models/base/simd/dispatch.h"
#include "testbench/rtl/vector/rig.h"

namespace presil::rtl::test {
namespace {

class VectorRtl : public testing::TestWithParam<std::string> {
 protected:
  std::vector<Call> random_stream(Rig& rig, int length, std::int64_t most) {
    for (std::size_t at = 0; at + 512 <= rig.nram.size(); at += 512) {
      const mlu::Type type = random() % 2 == 0 ? mlu::Type::f32 : mlu::Type::f16;
      fill_random(random, type, &rig.nram[at], 512 / size_of(type));
    }
    std::vector<Call> calls;
    calls.reserve(length);
    for (int n = 0; n < length; ++n) calls.push_back(rig.random_call(random, most));
    return calls;
  }

  Random random{7};
};

TEST_P(VectorRtl, EveryBuiltinOnSpecialValuesAtAnyAlignment) {
  Rig rig(GetParam(), {random()});
  for (const mlu::Builtin* builtin : rig.builtins()) {
    const bool varied = builtin->op <= mlu::Op::mul || builtin->op == mlu::Op::add_tz ||
                        builtin->op == mlu::Op::convert || builtin->shape == mlu::Shape::pool;
    for (int n = 0; n < (varied ? 120 : 12); ++n) {
      const Call call = rig.random_call(random, 2000, builtin);
      rig.fill_sources(random, call);
      const std::uint64_t before = rig.cycles;
      ASSERT_EQ(rig.check(call), "");
      ASSERT_EQ(rig.cycles - before, rig.model_cycles(call)) << describe(call);
    }
  }
}

TEST_P(VectorRtl, EveryNarrowInputOfEachOperationWithOneOperand) {
  Rig rig(GetParam(), {}, 1 << 20);
  for (std::uint32_t i = 0; i < 1 << 16; ++i) std::memcpy(&rig.nram[2 * i], &i, 2);
  for (const mlu::Builtin* builtin : rig.builtins()) {
    if (builtin->shape != mlu::Shape::map || builtin->b != mlu::Operand::absent) continue;
    if (size_of(builtin->type) == 4) continue;
    ASSERT_EQ(
        rig.check(rig.plain_call(*builtin, {.n = size_of(builtin->type) == 2 ? 1 << 16 : 512})),
        "");
  }
}

// Each integer is one off a tie between two halves, or off a half, and fp32 cannot hold that one.
TEST_P(VectorRtl, AWideIntegerIsRoundedToHalfOnce) {
  Rig rig(GetParam(), {}, 1 << 20);
  std::vector<std::int32_t> integers;
  for (std::int32_t top = 2048; top < 4096; ++top) {
    for (const int off : {-1, 1})
      integers.insert(integers.end(), {(top << 18) + off, off - (top << 18)});
  }
  std::memcpy(rig.nram.data(), integers.data(), 4 * integers.size());
  int conversions = 0;
  for (const mlu::Builtin* builtin : rig.builtins()) {
    if (builtin->type != mlu::Type::i32 || builtin->result != mlu::Type::f16) continue;
    ++conversions;
    for (const int position : {-127, -50, -44, -20, -14, 0}) {
      ASSERT_EQ(
          rig.check(rig.plain_call(*builtin, {.n = std::ssize(integers), .position = position})),
          "");
    }
  }
  EXPECT_GT(conversions, 0);
}

TEST_P(VectorRtl, NansHaveTheSameBitsWithEachInstructionSetOfTheHost) {
  Rig rig(GetParam(), {});
  for (const std::int64_t target : simd::supported_targets()) {
    simd::current_target() = target;
    for (const mlu::Builtin* builtin : rig.builtins()) {
      if (!is_real(builtin->type)) continue;
      const std::int64_t size = size_of(builtin->type);
      for (int n = 0; n < (builtin->shape == mlu::Shape::pool ? 30 : 3); ++n) {
        const Call call = rig.random_call(random, 1500, builtin);
        for (const Extent& source : {call.encoded.a, call.encoded.b}) {
          for (std::int64_t at = 0; at < source.bytes; at += size) {
            const std::uint64_t exponent = size == 4 ? 0x7F80'0000 : 0x7C00;
            const std::uint64_t bits =
                (random() & (random() % 4 == 0 ? 1U << (8 * size - 1) : ~0U)) |
                (random() % 4 == 0 ? 0 : exponent);
            std::memcpy(mlu::as(source.begin + at), &bits, size);
          }
        }
        ASSERT_EQ(rig.check(call), "") << hwy::TargetName(target);
      }
    }
  }
  simd::current_target() = simd::supported_targets().front();
}

// Each instruction is first checked by itself. The queue must then give the same bytes, although
// in so small an NRAM most instructions read what one just before them wrote.
TEST_P(VectorRtl, StreamsOfDependentInstructionsUnderStalls) {
  for (const std::uint32_t percent : {0, 0, 20, 70}) {
    Rig rig(GetParam(), {random(), percent}, 2048);
    for (int n = 0; n < 60; ++n) {
      const std::vector<Call> calls = random_stream(rig, 20, 300);
      const std::vector<std::byte> before = rig.nram;
      std::uint64_t model = 0;
      for (const Call& call : calls) {
        ASSERT_EQ(rig.check(call), "");
        model += rig.model_cycles(call);
      }
      const std::vector<std::byte> expected = rig.nram;
      std::ranges::copy(before, rig.nram.begin());
      const std::uint64_t cycles = rig.stream(calls);
      ASSERT_TRUE(rig.nram == expected) << percent << "% stalls, stream " << n;
      ASSERT_TRUE(percent == 0 ? cycles == model : cycles > model) << cycles << " and " << model;
    }
  }
}

TEST_P(VectorRtl, OneCycleOfResetEndsWhateverIsInFlight) {
  Rig rig(GetParam(), {random()});
  for (std::uint64_t cycles = 1; cycles < 80; ++cycles) {
    std::vector<Instruction> instructions;
    for (const Call& call : random_stream(rig, 8, 400))
      instructions.push_back(call.encoded.instruction);
    EXPECT_THROW(rig.harness.run({.instructions = instructions, .timeout_cycles = cycles}),
                 FinalFinding);
    rig.harness.reset();
    const Call call = rig.random_call(random, 400);
    const std::uint64_t before = rig.cycles;
    ASSERT_EQ(rig.check(call), "") << cycles;
    ASSERT_EQ(rig.cycles - before, rig.model_cycles(call)) << cycles;
  }
}

TEST_P(VectorRtl, TheDigestFollowsTheWorkAndNotTheStateBeforeIt) {
  std::set<std::uint64_t> seen;
  Rig used(GetParam(), {1, 30});
  for (int n = 1; n <= 20; ++n) {
    Rig fresh(GetParam(), {1, 30});
    const std::uint64_t seed = random();
    const auto digest_of = [&](Rig& rig) {
      Random same(seed);
      const Call call = rig.random_call(same, 1000);
      rig.fill_sources(same, call);
      rig.harness.simulation.keeps_digests = true;
      rig.harness.begin(n);
      EXPECT_EQ(rig.check(call), "");
      return rig.harness.simulation.digest_value();
    };
    const std::uint64_t digest = digest_of(used);
    ASSERT_EQ(digest_of(fresh), digest);
    seen.insert(digest);
  }
  EXPECT_EQ(seen.size(), 20);
}

TEST_P(VectorRtl, StartsFromAnyState) {
  for (int n = 0; n < 100; ++n) {
    Rig rig(GetParam(), {random()});
    const Call call = rig.random_call(random, 200);
    ASSERT_EQ(rig.check(call), "");
    ASSERT_EQ(rig.cycles, rig.model_cycles(call));
  }
}

TEST_P(VectorRtl, ReachesTheTopOfItsAddressSpaceAndTakesLongWindows) {
  Rig rig(GetParam(), {}, word_limit);
  for (int n = 0; n < 300; ++n) {
    const Call call = rig.random_call(random, n < 4 ? 1 << 20 : 300);
    rig.fill_sources(random, call);
    ASSERT_EQ(rig.check(call), "");
  }
  for (const mlu::Builtin* builtin : rig.builtins()) {
    if (builtin->shape != mlu::Shape::pool) continue;
    const Call call = rig.plain_call(*builtin, {.channels = 3,
                                                .height = 300,
                                                .width = 270,
                                                .kh = 2,
                                                .kw = 260,
                                                .stride_w = 1 << 30,
                                                .stride_h = 297});
    rig.fill_sources(random, call);
    ASSERT_EQ(rig.check(call), "");
  }
}

INSTANTIATE_TEST_SUITE_P(, VectorRtl, testing::Values("mlu200", "mlu300"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace presil::rtl::test
