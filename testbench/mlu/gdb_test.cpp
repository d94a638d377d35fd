// `presil run --gdb` inside a kernel.
#include <fmt/core.h>

#include "testbench/mlu/programs.h"

namespace presil::test {
namespace {

using testing::HasSubstr;

class MluGdb : public testing::TestWithParam<const char*> {};

TEST_P(MluGdb, ShowsTheCoreAndItsVariablesAtAFindingAndAtABreakpoint) {
  const Scratch scratch;
  const Output built =
      presil({"cc", "-g", GetParam(), source("testbench/mlu/programs/debugged.mlu"), "-std=c++17",
              "-o", scratch.path("app")});
  ASSERT_EQ(built.status, 0) << built;
  const std::string show =
      R"(printf "[%d %d %g %d %d]\n", taskId, clusterId, tile[31], own[1], staged[2])"
      "\n";
  const Output output = capture(
      {.argv = {test::built("bin/presil"), "run", "--gdb", "--", scratch.path("app"), "run"}},
      fmt::format("break debugged.mlu:{} if taskId == 6\nrun\n{}continue\n{}next\n"
                  "print out[200]\ncontinue\n",
                  line_marked("debugged", "break"), show, show));
  const std::string text = output.out + output.err;
  EXPECT_THAT(text, HasSubstr("presil: in task 3 (cluster 0, core 3)")) << text;
  EXPECT_THAT(text,
              HasSubstr(fmt::format("debugged.mlu:{}\n", line_marked("debugged", "finding"))));
  EXPECT_THAT(text, HasSubstr("[3 0 1.5 103 70]"));
  EXPECT_THAT(text, HasSubstr("presil: in task 6 (cluster 1, core 2)"));
  EXPECT_THAT(text, HasSubstr("[6 1 3 106 71]"));
  const Output stuck = capture(
      {.argv = {test::built("bin/presil"), "run", "--gdb", "--", scratch.path("app"), "deadlock"}},
      "run\nprint taskId\ncontinue\n");
  EXPECT_THAT(
      stuck.out + stuck.err,
      testing::AllOf(HasSubstr("presil: in task 2 (cluster 0, core 2)"), HasSubstr("$1 = 2\n")));
  if (GetParam() == std::string("-O0")) EXPECT_THAT(text, HasSubstr("$1 = 3\n"));
}

INSTANTIATE_TEST_SUITE_P(, MluGdb, testing::Values("-O0", "-O2"),
                         [](const auto& info) { return std::string(info.param + 1); });

}  // namespace
}  // namespace presil::test
