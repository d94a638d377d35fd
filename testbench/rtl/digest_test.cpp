// Pin digests: what they depend on, and what they do not.
#include <gmock/gmock.h>

#include <set>

#include "testbench/rtl/rtl_rig.h"

namespace presil::fpga::test {
namespace {

struct Board : RtlRig<KeepingCore> {
  explicit Board(const rtl::StallPlan& plan, std::uint32_t latency = 40)
      : RtlRig(design("fp16"), params(latency), plan, 1 << 20, true) {}

  static Params params(std::uint32_t latency) {
    Params params = params_of(Interface::v2);
    params.memory_latency_cycles = latency;
    return params;
  }

  // The same inputs for a job each time, among other bytes that `surroundings` decides.
  Result result_of(const Job& job, int surroundings = 0) {
    std::ranges::fill(bytes, std::byte(surroundings));
    Random random(5);
    fill_inputs(random, job);
    run(job);
    EXPECT_THAT(findings, testing::IsEmpty());
    return core.results.back();
  }
};

TEST(PinDigest, IgnoresInitialStateEarlierOperationsAndBytesOutsideTheOperands) {
  Random random(1);
  Board used({1});
  std::set<std::uint64_t> seen;
  for (int n = 0; n < 100; ++n) {
    const Job job = random_job(random, Interface::v2, 1, 5000);
    const std::uint64_t digest = used.result_of(job).pins;
    ASSERT_EQ(Board({random()}).result_of(job, 0xA5).pins, digest) << job;
    seen.insert(digest);
  }
  EXPECT_EQ(seen.size(), 100);
}

TEST(PinDigest, UnderStallsIgnoresHowManyRegistersWereWritten) {
  Random random(2);
  for (int n = 0; n < 50; ++n) {
    const rtl::StallPlan plan{random(), 50};
    Board plain(plan);
    Board wordy(plan);
    plain.result_of(random_job(random, Interface::v2, 1, 500));
    wordy.result_of(random_job(random, Interface::v2, 1, 500));
    const Job job = random_job(random, Interface::v2, 1, 5000);
    const RegisterWrite again = writes_of(job, Interface::v2).front();
    for (int i = 0; i <= n; ++i) wordy.platform.write(again.offset, again.value);
    ASSERT_EQ(plain.result_of(job).pins, wordy.result_of(job).pins) << job;
    ASSERT_EQ(plain.cycles.back(), wordy.cycles.back());
  }
}

TEST(PinDigest, IgnoresPolls) {
  Random random(3);
  for (int n = 0; n < 50; ++n) {
    const rtl::StallPlan plan{random(), n % 2 == 0 ? 0U : 50U};
    const Job job = random_job(random, Interface::v2, 1, 5000);
    Board waiting(plan);
    Board polling(plan);
    waiting.run(job);
    polling.start(job);
    while (polling.platform.read(interrupt_register) == 0) ASSERT_TRUE(polling.findings.empty());
    ASSERT_EQ(polling.core.results.back().pins, waiting.core.results.back().pins) << job;
    ASSERT_EQ(polling.cycles, waiting.cycles);
  }
}

TEST(PinDigest, SeesACycleAnAddressAndOneBitOfOutput) {
  Job job = flat_job({Mode::fp16_to_fp16}, 3001);
  Board board({1});
  const std::uint64_t digest = board.result_of(job).pins;
  EXPECT_NE(Board({1}, 41).result_of(job).pins, digest);
  board.at(job.x + 6001, 1)[0] ^= std::byte{0x80};
  board.run(job);
  EXPECT_NE(board.core.results.back().pins, digest);
  job.out += 4096;
  EXPECT_NE(board.result_of(job).pins, digest);
}

TEST(PinDigest, IsZeroUnlessAskedFor) {
  RtlRig<KeepingCore> rig(design("fp16"), Board::params(40), {});
  rig.run(flat_job({}, 100));
  EXPECT_EQ(rig.core.results.back().pins, 0);
}

}  // namespace
}  // namespace presil::fpga::test
