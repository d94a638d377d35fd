// --inject, and the host runtime's way through each fault.
#include <gmock/gmock.h>

#include "testbench/support/run.h"

namespace presil::test {
namespace {

using testing::HasSubstr;
using testing::MatchesRegex;

Run inject(const std::string& board, const std::string& fault, const std::string& seed = "1",
           const std::string& times = "3") {
  return run({"--board", board, "--inject", fault, "--seed", seed},
             {built("tests/survivor_" + board), times});
}

struct Case {
  std::string board;
  std::string fault;
  std::string second;  // how the second of three conversions goes
};

class Injection : public testing::TestWithParam<Case> {};

TEST_P(Injection, TheRuntimeGoesOnAfterAClearError) {
  const Case& it = GetParam();
  const auto run = inject(it.board, it.fault);
  EXPECT_THAT(run.out, MatchesRegex("0 wrong\n[^\n]*" + it.second + "[^\n]*\n0 wrong\n")) << run;
  EXPECT_THAT(run.err,
              HasSubstr("presil: injected " + it.fault.substr(0, it.fault.find_first_of("=@"))));
  EXPECT_THAT(run.kinds(), testing::IsEmpty());
  EXPECT_EQ(run.status, 0);
}

INSTANTIATE_TEST_SUITE_P(
    Faults, Injection,
    testing::Values(Case{"v1", "lost-interrupt@2", "bypass raised no interrupt"},
                    Case{"kd", "lost-interrupt@2", "bypass failed: Connection timed out"},
                    Case{"v2-int8", "bus-error@2", "bypass raised no interrupt"},
                    Case{"kd", "bus-error@2", "bypass failed: Input/output error"},
                    Case{"v1", "late-interrupt=100@2", "0 wrong"},
                    Case{"v1", "late-interrupt=1000000@2", "bypass raised no interrupt"},
                    Case{"kd", "late-interrupt@2", "0 wrong"},
                    Case{"v1", "failed-alloc@4", "cannot map 8192 bytes"},
                    Case{"kd", "failed-alloc@3", "Cannot allocate memory"},
                    Case{"v1", "failed-ioctl@5", "physical address: Input/output error"},
                    Case{"v1", "failed-ioctl@7", "fpga_flush failed"},
                    Case{"kd", "failed-ioctl@5", "bypass failed"},
                    Case{"v1", "bit-flip@2", "1 wrong"}, Case{"kd", "slow-memory@2", "0 wrong"}));

TEST(InjectionTime, LateInterruptsAndSlowMemoryTakeSimulatedTime) {
  for (const char* board : {"v1", "kd"}) {
    const auto usual = inject(board, "bit-flip@9");
    EXPECT_THAT(usual.err, HasSubstr("ended before any bit-flip was injected"));
    EXPECT_NEAR(inject(board, "late-interrupt=300@1..2").simulated_ns, usual.simulated_ns + 600'000,
                500);
    EXPECT_GT(inject(board, "slow-memory=500@3..").operations.at("bypass").at("cycles"),
              usual.operations.at("bypass").at("cycles") + 1000);
  }
}

TEST(InjectionByChance, RepeatsWithItsSeed) {
  const auto first = inject("v1", "bit-flip@25%", "7", "200");
  EXPECT_NEAR(std::ranges::count(first.out, '1'), 50, 20);
  EXPECT_EQ(inject("v1", "bit-flip@25%", "7", "200").err, first.err);
  EXPECT_NE(inject("v1", "bit-flip@25%", "8", "200").out, first.out);
}

TEST(InjectionText, AListNamesSeveralOperations) {
  EXPECT_EQ(inject("v1", "bit-flip@1,3,slow-memory@2").out, "1 wrong\n0 wrong\n1 wrong\n");
}

TEST(InjectionText, AMistakeIsNamed) {
  EXPECT_THAT(inject("v1", "lost-interupt@1").err, HasSubstr("did you mean 'lost-interrupt'?"));
  EXPECT_THAT(inject("v1", "bit-flip=3@1").err, HasSubstr("takes no amount"));
  for (const char* text :
       {"bit-flip", "bit-flip@0", "bit-flip@3..2", "bit-flip@101%", "bit-flip@x"}) {
    const auto run = inject("v1", text);
    EXPECT_THAT(run.err, HasSubstr("say when")) << text;
    EXPECT_EQ(run.status, 125);
  }
}

}  // namespace
}  // namespace presil::test
