// The buses of a user's design: what they carry, and the rules that they check.
#include "testbench/board/soc/soc_case.h"

namespace presil::test {
namespace {

const Words with_stalls{"--stalls", "50", "--seed", "3"};

TEST(SocBuses, CarryEachKindOfBurst) {
  EXPECT_TRUE(clean(run_soc_case({"random_bursts"})));
  const auto stalled = run_soc_case({"random_bursts"}, with_stalls);
  EXPECT_TRUE(clean(stalled));
  EXPECT_THAT(stalled.report, testing::ContainsRegex(R"("stall_cycles":[1-9])"));
}

struct Breach {
  std::string name;
  Words burst;  // command, offset, beats, log2 of their bytes, kind, fault, strobes
  std::string words;
};

class BrokenAxiRule : public testing::TestWithParam<Breach> {};

TEST_P(BrokenAxiRule, IsNamedWithItsCycle) {
  const auto result = run_soc_case(Words{"burst"} + GetParam().burst, with_stalls);
  ASSERT_THAT(result.kinds(), ElementsAre("protocol")) << result;
  EXPECT_THAT(result.findings[0].message, testing::ContainsRegex("prober, cycle [0-9]+"));
  EXPECT_THAT(result.findings[0].message, HasSubstr(GetParam().words));
  EXPECT_EQ(result.status, 66);
}

INSTANTIATE_TEST_SUITE_P(
    Case, BrokenAxiRule,
    testing::Values(
        Breach{"boundary", {"1", "4080", "2", "4", "1", "0", "0"}, "crosses a 4 KiB boundary"},
        Breach{"size", {"1", "0", "1", "5", "1", "0", "0"}, "32 bytes a beat on a bus of 16"},
        Breach{"kind", {"2", "0", "1", "4", "3", "0", "0"}, "M_AXI_AWBURST has the reserved value"},
        Breach{"long_fixed", {"1", "0", "17", "4", "0", "0", "0"}, "a FIXED burst has at most 16"},
        Breach{"wrap_length", {"1", "0", "3", "4", "2", "0", "0"}, "has 2, 4, 8 or 16"},
        Breach{"wrap_start", {"1", "4", "4", "4", "2", "0", "0"}, "starts at a multiple"},
        Breach{"strobes", {"2", "0", "1", "2", "1", "0", "0x1F"}, "has only lanes 0xf"},
        Breach{"early_last",
               {"2", "0", "4", "4", "1", "1", "0"},
               "M_AXI_WLAST is high on beat 1 of 4"},
        Breach{"valid_falls", {"1", "0", "1", "4", "1", "2", "0"}, "M_AXI_ARVALID fell before"},
        Breach{
            "payload_changes", {"1", "0", "1", "4", "1", "3", "0"}, "M_AXI_ARADDR changed while"}),
    [](auto& info) { return info.param.name; });

TEST(SocBuses, ABurstMayEndAtA4KiBBoundary) {
  EXPECT_TRUE(clean(run_soc_case({"burst", "2", "4064", "2", "4", "1", "0", "0xFFFF"})));
}

TEST(SocBuses, AHangNamesTheHandshakeThatIsStuck) {
  const auto result = run_soc_case({"burst", "1", "0", "1", "4", "1", "4", "0"});
  EXPECT_THAT(result.kinds(), ElementsAre("hang"));
  EXPECT_THAT(result.err, HasSubstr("M_AXI_RVALID waits for M_AXI_RREADY"));
}

TEST(SocBuses, ASlavesAnswerIsJudgedByWhenItComes) {
  EXPECT_TRUE(clean(run_soc_case({"lite_read", "16"})));
  const auto hasty = run_soc_case({"lite_read", "4"});
  EXPECT_EQ(hasty.status, 0);
  EXPECT_THAT(hasty.err,
              HasSubstr("warning: protocol: this read at prober.lite+0x4 is answered too soon"));
  EXPECT_THAT(run_soc_case({"lite_read", "8"}).err,
              HasSubstr("lite_rvalid is high before a read's address was taken"));
  const auto never = run_soc_case({"lite_read", "12"});
  ASSERT_THAT(never.kinds(), ElementsAre("hang"));
  EXPECT_THAT(never.err, HasSubstr("never ends: lite_rvalid stays low"));
  EXPECT_TRUE(blames_guilty_line(never, never.findings[0]));
}

}  // namespace
}  // namespace presil::test
