#include <gmock/gmock.h>

#include <cmath>

#include "testbench/support/run.h"

namespace presil::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Run scenario(const std::string& name, const std::string& board, const std::string& check = "on") {
  return run({"--board", board, "--check", check}, {built("tests/mlu/matrices"), name});
}

TEST(Matrices, EqualPlainLoopsInEveryFormAndType) {
  for (const auto& [name, board] :
       {std::pair("integers", "mlu270"), {"integers", "mlu590"}, {"reals", "mlu590"}}) {
    for (const char* check : {"on", "off"}) {
      const auto result = scenario(name, board, check);
      EXPECT_EQ(result.out, "passed\n") << result;
      EXPECT_THAT(result.kinds(), IsEmpty()) << result;
    }
  }
}

TEST(Matrices, AreChecked) {
  const auto kinds = [](const char* name, const char* board = "mlu590") {
    return scenario(name, board).kinds();
  };
  EXPECT_THAT(kinds("masked_padding"), IsEmpty());
  EXPECT_THAT(kinds("junk_padding"), ElementsAre("uninitialized"));
  EXPECT_THAT(kinds("async_filters"), testing::Contains("stream-race"));
  EXPECT_THAT(kinds("filters_in_nram"), ElementsAre("wrong-space"));
  EXPECT_THAT(kinds("too_many_filters"), ElementsAre("out-of-bounds"));
  EXPECT_THAT(kinds("few_filters", "mlu270"), testing::Contains("misaligned"));
  EXPECT_THAT(kinds("reshape_too_few"), ElementsAre("bad-count"));
  EXPECT_THAT(scenario("reshape_ragged", "mlu590").err,
              HasSubstr("pad the channels with zeros from 19 to 32"));
  EXPECT_THAT(kinds("few_filters"), ElementsAre("uninitialized"));
  EXPECT_THAT(
      scenario("flat_offset", "mlu590").err,
      HasSubstr("covers bytes 4096..4351 of banks 0..15, and 'weights' has 512 bytes in each"));
}

TEST(Matrices, TheEstimatesAreNearThePublishedTimesAndInTheManual) {
  const Scratch scratch;
  std::string board = presil({"boards", "mlu370"}).out;
  scratch.write("x8.toml", board.replace(board.find("clusters = 8"), 12, "clusters = 4"));
  std::string manual = read_file(source("docs/chips.md"));
  std::erase(manual, ',');
  for (const auto& [name, published] : {std::pair("scalar_gdram", 2716140),
                                        {"scalar_nram", 126067},
                                        {"one_core", 50},
                                        {"many_cores", 4563},
                                        {"pipelined", 3824},
                                        {"through_sram", 4073}}) {
    const auto result =
        run({"--board", scratch.path("x8.toml")}, {built("tests/mlu/course"), name});
    ASSERT_EQ(result.status, 0) << result;
    const double estimate = std::stod(result.out);
    EXPECT_NEAR(estimate / published, 1, 0.25) << name;
    EXPECT_THAT(manual, HasSubstr("| " + std::to_string(published) + " | " +
                                  std::to_string(std::lround(estimate)) + " |"));
  }
}

TEST(OlderCnrt, LaunchesFromAParameterBuffer) {
  const auto result = scenario("older_launch", "mlu270");
  EXPECT_EQ(result.out, "passed\n") << result;
  EXPECT_THAT(result.err, HasSubstr("the kernel has more parameters than the 4 added"));
  EXPECT_THAT(result.err, HasSubstr("parameter 1 was added with 4 bytes, and the kernel takes 8"));
}

}  // namespace
}  // namespace presil::test
