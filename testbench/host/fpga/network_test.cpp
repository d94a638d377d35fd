// The residual network example agrees with its fp32 reference, and has no findings.
#include <gmock/gmock.h>

#include "testbench/support/run.h"

namespace presil::test {
namespace {

class ResidualNetwork : public testing::TestWithParam<const char*> {};

TEST_P(ResidualNetwork, AgreesWithItsReference) {
  const auto result =
      run({"--board", "v1", "--engine", GetParam()}, {built("examples/residual_network"), "2"});
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.out, testing::HasSubstr("cosine of their 10 scores: 0.999"));
  EXPECT_THAT(result.kinds(), testing::IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Engines, ResidualNetwork, testing::Values("model", "lockstep"));

TEST(ResidualNetworkUsage, RefusesABadCount) {
  for (const char* count : {"0", "ten", "3x"}) {
    EXPECT_EQ(run({"--board", "v1"}, {built("examples/residual_network"), count}).status, 2);
  }
}

}  // namespace
}  // namespace presil::test
