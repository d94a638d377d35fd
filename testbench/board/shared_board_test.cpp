// The processes of a run share one board.
#include "testbench/board/run_case.h"

namespace presil::test {
namespace {

// In the script, "$0" is the program of the cases.
Run run_script(const std::string& script, Words options = {}) {
  return run(std::move(options) + Words{"--board", "v1"},
             {"sh", "-c", script, built("tests/driver_cases")});
}

TEST(SharedBoard, AScriptSetsARegisterInOneCommandAndReadsItInTheNext) {
  const auto result = run_script(R"("$0" set_register 0x418 0x1234 && "$0" print_register 0x418)");
  EXPECT_TRUE(clean(result));
  EXPECT_THAT(result.out, HasSubstr("\n0x1234\n"));
}

TEST(SharedBoard, ForkedChildrenShareBuffers) {
  for (const char* check : {"on", "off"}) {
    for (const char* board : {"v1", "kd"}) {
      for (const char* name : {"child_shares_buffers", "buffer_outlives_its_parents_munmap",
                               "read_beside_a_childs_result"}) {
        EXPECT_TRUE(clean(run_case(board, {name}, {"--check", check}))) << board << " " << name;
      }
    }
  }
  EXPECT_TRUE(clean(run_case("v1", {"fork_handler_uses_the_device"})));
}

TEST(SharedBoard, AChildsOperationMakesItsParentsViewStale) {
  const auto result = run_case("v1", {"parent_reads_childs_result"});
  ASSERT_THAT(result.kinds(), ElementsAre("missing-invalidate")) << result;
  EXPECT_TRUE(blames_guilty_line(result, result.findings[0]));
  EXPECT_THAT(result.err, HasSubstr("\n  in thread 1 of process 1 (driver_cases)\n"));
  EXPECT_THAT(result.err, HasSubstr("was started, in thread 1 of process 2 (driver_cases):"));
}

TEST(SharedBoard, ABufferIsFreedWithItsLastProcess) {
  const auto result = run_case("v1", {"source_of_a_child_that_has_ended"});
  ASSERT_THAT(result.kinds(), ElementsAre("use-after-free")) << result;
  EXPECT_THAT(result.err, HasSubstr("buffer 2 was freed when the last process that had it ended"));
}

TEST(SharedBoard, AProcessThatCannotReachTheBoardSaysSo) {
  const auto result = run_script(R"(PRESIL_LINK=-1:${PRESIL_LINK#*:} "$0" one_add)");
  EXPECT_EQ(result.status, 125);
  EXPECT_THAT(result.err, HasSubstr("cannot reach the board"));
}

TEST(SharedBoard, TheTimeLimitNamesTheLineThatLastUsedIt) {
  const auto result =
      run_case("v1", {"nothing_started"}, {"--hang-after", "0", "--time-limit", "2"});
  EXPECT_EQ(result.status, 124);
  EXPECT_THAT(result.err, testing::ContainsRegex("the board was last used  at .*polls.cpp:"));
}

TEST(SharedBoard, AFindingAndTheLogNameTheProcessAndTheThread) {
  const auto result = run_case("v1", {"child_forgets_to_flush"}, {"--log", "-"});
  ASSERT_THAT(result.kinds(), ElementsAre("missing-flush")) << result;
  EXPECT_THAT(result.report, HasSubstr(R"("process":2,"thread":1,"program":"driver_cases")"));
  EXPECT_THAT(result.err, HasSubstr(" us  [process 2] write CONVERT_CMD"));
  EXPECT_THAT(run_case("v1", {"threads"}, {"--log", "-"}).err, HasSubstr(" us  [thread 5] flush"));
}

TEST(SharedBoard, AKilledProcessGivesItsMemoryBackAndHoldsNobodyUp) {
  std::string board = presil({"boards", "v1"}).out;
  board.replace(board.find("size_mib = 512"), 14, "size_mib = 4");
  const Scratch scratch;
  EXPECT_TRUE(
      clean(run_case(scratch.write("small.toml", board), {"memory_of_a_killed_child_comes_back"})));
  EXPECT_TRUE(clean(run_case("v1", {"children_are_killed_at_work"})));
}

TEST(SharedBoard, TheRunWaitsForABackgroundChild) {
  const auto result = run_case("v1", {"background_child_adds"});
  EXPECT_TRUE(clean(result));
  EXPECT_EQ(result.operations.at("ew_add").at("count"), 1);
  EXPECT_EQ(run_script(R"((sleep 0.1; "$0" no_flush) &)").status, 66);
  EXPECT_THAT(run_case("v1", {"background_child_keeps_a_leak"}).kinds(), ElementsAre("leak"));
}

TEST(SharedBoard, ALongWaitForTheBackgroundIsExplainedAndHasTheTimeLimit) {
  const auto result = run_script("sleep 3600 &", {"--time-limit", "4"});
  EXPECT_EQ(result.status, 124);
  EXPECT_THAT(result.err, HasSubstr("the run waits for sleep (pid "));
}

TEST(SharedBoard, APollThatAnotherProcessWillSatisfyIsNoHang) {
  EXPECT_TRUE(clean(run_script(R"("$0" await_a_bypass & sleep 1; "$0" start_a_bypass; wait)",
                               {"--hang-after", "0.1"})));
  EXPECT_TRUE(clean(run_case("v1", {"child_starts_it_after_an_alarm"}, {"--hang-after", "0.1"})));
}

TEST(SharedBoard, APollInAPipelineThatNobodyCanSatisfyIsAHang) {
  const auto result = run_script(R"("$0" nothing_started | cat; echo after)");
  EXPECT_THAT(result.kinds(), ElementsAre("hang"));
  EXPECT_THAT(result.out, Not(HasSubstr("after")));
}

TEST(SharedBoard, TheRecordingOfAParentAndItsChildReplays) {
  const Scratch scratch;
  const std::string recording = scratch.path("run.rec");
  ASSERT_TRUE(clean(run_case("v1", {"child_shares_buffers"}, {"--record", recording})));
  const Output replayed = presil({"replay", recording, "--engine", "lockstep"});
  EXPECT_EQ(replayed.status, 0) << replayed;
}

TEST(SharedBoard, WorksUnderAnyLimitOnTheSizeOfFiles) {
  for (const char* name : {"child_shares_buffers", "every_mmap", "many_live_results"}) {
    const std::string script = R"((ulimit -f 0; "$0" run --board v1 "$1" "$2" 2>&1) | cat)";
    const Output output = capture(
        {.argv = {"sh", "-c", script, built("bin/presil"), built("tests/driver_cases"), name}});
    EXPECT_EQ(output.out, "done\n") << name;
  }
  EXPECT_EQ(run_script(R"((ulimit -f 0; "$0" one_add) | cat)").out, "done\n");
}

}  // namespace
}  // namespace presil::test
