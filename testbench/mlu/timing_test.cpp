// The timing model against figures worked out by hand from mlu370's board file: 1 GHz, 128 bytes a
// cycle, and 64, 128 and 307.2 GB/s for a core, a cluster and DRAM.
#include "testbench/mlu/programs.h"

namespace presil::test {
namespace {

constexpr double tile = 65536;
constexpr double rounds = 64;

double field(const Run& result, const std::string& kernel, const char* name = "cycles") {
  return static_cast<double>(result.operations.at(kernel).at(name));
}

auto about(double value, double fraction = 0.05) {
  return testing::DoubleNear(value, value * fraction);
}

TEST(MluTiming, AsyncCopiesOverlapWithCompute) {
  const auto result = scenario("timing", "overlap");
  const double loads = field(result, "stream<true, false, false>");
  const double computes = field(result, "stream<false, true, false>");
  EXPECT_THAT(loads, about(rounds * (tile / 64 + 310)));
  EXPECT_THAT(computes, about(rounds * 2 * tile / 128, 0.07));
  EXPECT_THAT(field(result, "stream<true, true, false>"), about(loads + computes));
  EXPECT_THAT(field(result, "stream<true, true, true>"), about(loads));
}

TEST(MluTiming, CoresShareTheClustersPortAndDram) {
  const auto result = scenario("timing", "sharing");
  EXPECT_THAT(field(result, "load<1>"), about(rounds * tile / 64));
  EXPECT_THAT(field(result, "load<4>"), about(4 * rounds * tile / 128));
  EXPECT_THAT(field(result, "load<32>"), about(32 * rounds * tile / 307.2));
  EXPECT_THAT(field(result, "load<320>"), about(320 * rounds * tile / 307.2));
  EXPECT_THAT(field(result, "load<0>"), about(32 * 20000 * 4096.0 / 307.2));
  EXPECT_EQ(field(result, "load<320>", "dram_bytes"), 320 * rounds * tile);
  EXPECT_EQ(field(result, "load<320>", "tasks"), 320);
  EXPECT_EQ(field(result, "load<320>", "count"), 1);
}

TEST(MluTiming, ShortAndStridedAccessesCostWholeBurstsAndLines) {
  const auto result = scenario("timing", "shapes");
  EXPECT_EQ(field(result, "gather<false, 128>", "dram_bytes"), tile);
  EXPECT_EQ(field(result, "gather<true, 128>", "dram_bytes"), tile);
  EXPECT_EQ(field(result, "gather<false, 16>", "dram_bytes"), 4 * tile);
  EXPECT_EQ(field(result, "gather<true, 16>", "dram_bytes"), 8 * tile);
  EXPECT_GT(field(result, "gather<false, 16>"), 4 * field(result, "gather<false, 128>"));
  EXPECT_GT(field(result, "gather<true, 16>"), field(result, "gather<false, 16>"));
  EXPECT_GT(field(result, "add_in_pieces<4>"), 256 * 17);
  EXPECT_LT(field(result, "add_in_pieces<1024>"), 300);
}

// A published multiply-accumulate loop takes 30 ns a step in NRAM, and 648 in GDRAM.
TEST(MluTiming, ScalarWorkCounts) {
  const auto result = scenario("timing", "scalar");
  const double step =
      (field(result, "dot<false, 4000>") - field(result, "dot<false, 2000>")) / 2000;
  EXPECT_THAT(step, about(30, 0.2));
  EXPECT_THAT(field(result, "dot<true, 4000>") / 4000, about(648));
}

TEST(MluTiming, BarriersWaitAndAFreeCoreTakesTheNextTask) {
  const auto result = scenario("timing", "waiting");
  const double fifty_works = field(result, "take_turns<false>");
  EXPECT_THAT(field(result, "take_turns<true>"), about(4 * fifty_works));
  EXPECT_THAT(field(result, "uneven"), about(8 * fifty_works));
}

TEST(MluTiming, QueuesOverlapUnlessOneWaits) {
  const Scratch scratch;
  const auto result =
      scenario("timing", "queues", {"--board", changed_board(scratch, {{"first_launch_ns", "0"}})});
  double one_queue = 0;
  double two_queues = 0;
  double waiting = 0;
  std::istringstream(result.out) >> one_queue >> two_queues >> waiting;
  EXPECT_THAT(one_queue, about(field(result, "take_turns<true>", "ns") / 3000));
  EXPECT_THAT(two_queues, about(one_queue / 2));
  EXPECT_THAT(waiting, about(one_queue));
  EXPECT_THAT(result.simulated_ns / 1000.0, about(one_queue + two_queues + waiting, 0.001));
}

TEST(MluTiming, NoTimingParameterChangesTheOrderOfCores) {
  const Scratch scratch;
  const std::string other = changed_board(scratch, {{"clock_mhz", "3000"},
                                                    {"latency_ns", "5"},
                                                    {"core_gb_per_s", "0.5"},
                                                    {"scalar_step_cycles", "70"}});
  const auto usual = scenario("timing", "order");
  const auto changed = scenario("timing", "order", {"--board", other, "--check", "off"});
  EXPECT_THAT(usual.out, testing::HasSubstr(":299 "));
  EXPECT_EQ(usual.out, changed.out);
  EXPECT_NE(usual.simulated_ns, changed.simulated_ns);
  EXPECT_EQ(usual.report, scenario("timing", "order").report);
}

}  // namespace
}  // namespace presil::test
