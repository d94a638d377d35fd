// Ordinary programs work under `presil run`.
#include <csignal>

#include "testbench/board/run_case.h"

namespace presil::test {
namespace {

std::string own_name(const testing::TestParamInfo<std::string>& info) { return info.param; }

class OnRegisters : public testing::TestWithParam<std::string> {};
TEST_P(OnRegisters, RunsClean) { EXPECT_TRUE(clean(run_case("v2", {GetParam()}))); }
INSTANTIATE_TEST_SUITE_P(
    Programs, OnRegisters,
    testing::Values("every_open", "every_mmap", "nodes_look_like_devices", "close_and_reopen",
                    "reused_descriptor_is_an_ordinary_file", "never_opens_the_device",
                    "narrow_polls", "blocked_signals", "timer_reads_a_register", "fork_while_busy",
                    "exec_with_an_empty_environment", "cleared_environment", "use_in_a_destructor",
                    "handler_before_open", "handler_after_open", "started_later_by_another_thread",
                    "status_between_real_work", "own_timeout", "status_monitor", "double_buffering",
                    "sleep_outside_a_poll", "a_run_of_accesses_takes_few_traps",
                    "a_fault_between_accesses_is_the_programs_own", "timer_thread",
                    "access_in_a_frame_that_cannot_be_unwound", "handler_under_the_mask_of_a_wait",
                    "context_with_a_full_mask", "read_only_mappings", "mprotect_on_a_result",
                    "mapping_over_a_buffer", "threads_hand_an_operation_over"),
    own_name);

class OnBothInterfaces : public testing::TestWithParam<std::string> {};
TEST_P(OnBothInterfaces, RunsCleanWithAndWithoutChecks) {
  for (const char* board : {"v1", "kd"}) {
    for (const char* check : {"on", "off"}) {
      EXPECT_TRUE(clean(run_case(board, {GetParam()}, {"--check", check})))
          << board << " " << check;
    }
  }
}
INSTANTIATE_TEST_SUITE_P(Programs, OnBothInterfaces,
                         testing::Values("threads", "bad_ioctl_argument", "own_rounding_mode",
                                         "device_to_device", "partial_flushes_and_invalidates",
                                         "row_padding", "padding_of_many_narrow_rows",
                                         "rounded_up_length", "every_bit_pattern_is_data",
                                         "library_over_reads", "system_calls_on_buffers"),
                         own_name);

TEST(Programs, RandomCorrectStepsSeeTheRightData) {
  for (int seed = 1; seed <= 12; ++seed) {
    const auto run =
        run_case(seed % 2 == 0 ? "v1" : "kd", {"random_correct_steps", std::to_string(seed)},
                 {"--check", seed % 3 == 0 ? "off" : "on"});
    EXPECT_TRUE(clean_or_gave_up(run)) << "seed " << seed;
  }
}

TEST(Programs, SymbolicLinksLeadToTheNodes) {
  const Scratch scratch;
  EXPECT_TRUE(clean(run_case("v1", {"links_to_nodes", scratch.path()})));
}

TEST(Programs, AWaitOnANodeIsUnsupported) {
  for (const char* call : {"read", "poll", "select", "epoll"}) {
    const auto run = run_case("v1", {"waits_on_a_node", call});
    ASSERT_THAT(run.kinds(), ElementsAre("unsupported")) << call << run;
    EXPECT_THAT(run.findings[0].message, HasSubstr("this node has no wait"));
    EXPECT_TRUE(blames_guilty_line(run, run.findings[0]));
    EXPECT_THAT(run.out, Not(HasSubstr("done")));
  }
}

TEST(Programs, KdsScaleMayLieInADeviceBuffer) {
  EXPECT_TRUE(clean(run_case("kd", {"scale_in_a_buffer"})));
}

TEST(Programs, ManyLiveResultsStayWithinTheKernelsMappings) {
  EXPECT_TRUE(clean(run_case("kd", {"many_live_results"})));
}

TEST(Programs, EveryInstructionFormMatchesTheProcessor) {
  for (const char* name : {"integer_forms", "string_forms", "vector_forms", "library_copies",
                           "code_between_accesses"}) {
    EXPECT_TRUE(clean(run_case("v1", {name}, {"--check", "off"}))) << name;
  }
}

TEST(Programs, AnInstructionThatCannotBeSimulatedIsNamed) {
  const auto run = run_case("v1", {"jump_through_a_register"});
  ASSERT_THAT(run.kinds(), ElementsAre("unsupported"));
  EXPECT_THAT(run.findings[0].message, HasSubstr("`jmp`"));
}

TEST(Programs, ProcessesAddUpInTheReport) {
  EXPECT_EQ(run_case("v1", {"fork_while_busy"}).operations.at("ew_add").at("count"), 21);
}

TEST(Programs, ARealCrashStaysOne) {
  for (const char* name : {"null_pointer", "raised_segv", "crash_in_handler",
                           "handler_raises_again", "unmapped_registers"}) {
    const auto run = run_case("v1", {name});
    EXPECT_EQ(run.status, 128 + SIGSEGV) << name << run;
    EXPECT_EQ(run.operations.at("ew_add").at("count"), 1);
    ASSERT_THAT(run.kinds(), ElementsAre("crash")) << name << run;
    EXPECT_THAT(run.err, HasSubstr("processes.cpp:")) << name;
  }
  EXPECT_EQ(run_case("v1", {"crash_in_handler"}).out, "handler\n");
}

TEST(Programs, AStackOverflowReachesItsHandlerWhichMayUseTheDevice) {
  EXPECT_EQ(run_case("v1", {"stack_overflow_handler"}).status, 42);
}

TEST(Programs, AddressSanitizerBuildsWorkAndStillFindBugs) {
  for (const char* program : {"tests/driver_cases_asan", "tests/driver_cases_gcc_asan"}) {
    const auto sanitized = [&](const char* name) {
      return run({"--board", "v1"}, {"env", "ASAN_OPTIONS=detect_leaks=1", built(program), name});
    };
    for (const char* name : {"threads", "throws", "handler_after_open", "close_and_reopen"}) {
      EXPECT_TRUE(clean(sanitized(name))) << program << " " << name;
    }
    EXPECT_THAT(sanitized("heap_overflow").err, HasSubstr("heap-buffer-overflow"));
    EXPECT_THAT(sanitized("null_pointer").err, HasSubstr("AddressSanitizer: SEGV"));
  }
}

TEST(Programs, AProgramMayHaveItsOwnSystemC) {
  EXPECT_TRUE(clean(run({"--board", "v1"}, {"env", "SC_COPYRIGHT_MESSAGE=DISABLE",
                                            built("tests/driver_own_systemc")})));
}

TEST(Polls, TakeAFewReadsHoweverLongTheOperation) {
  EXPECT_EQ(run_case("v1", {"tight_poll"}).out, "reads 2\nreads 2\ndone\n");
}

TEST(Polls, SleepInSimulatedTime) {
  const auto run = run_case("v1", {"sleeping_poll"});
  EXPECT_EQ(run.out, "reads 2\nreads 2\ndone\n");
  EXPECT_EQ(run.simulated_ns / 1'000'000'000, 7200);
}

TEST(Polls, ThatNothingCanSatisfyAreAHang) {
  for (const char* name :
       {"nothing_started", "sleeping_in_vain", "status_in_vain", "two_threads_in_vain"}) {
    const auto run = run_case("v1", {name});
    EXPECT_EQ(run.status, 66) << name;
    EXPECT_THAT(run.kinds(), ElementsAre("hang")) << name;
  }
}

TEST(Polls, AHangSaysWhatEachEngineDid) {
  const auto run = run_case("v1", {"wrong_interrupt"});
  ASSERT_THAT(run.kinds(), ElementsAre("hang"));
  EXPECT_TRUE(blames_guilty_line(run, run.findings[0]));
  EXPECT_THAT(run.err, HasSubstr("INTERRUPT (0x000) = 0x0"));
  EXPECT_THAT(run.err, HasSubstr("the interrupt 0x8 was read, and so cleared"));
  EXPECT_THAT(run.err, HasSubstr("the bypass engine has never been started"));
  EXPECT_THAT(run.err, HasSubstr("the add engine last finished operation 1 (ew_add)"));
}

TEST(OtherEngines, EndTheRunAndAreNamed) {
  const std::vector<Words> commands{
      {"v1", "0x600", "resize"}, {"v2-int8", "0xE00", "depthwise"}, {"kd", "0x40504719", "scale"}};
  for (const Words& command : commands) {
    const auto run = run_case(command[0], {"other_engine", command[1]}, {"--check", "off"});
    EXPECT_EQ(run.status, 66);
    EXPECT_THAT(run.out, Not(HasSubstr("done")));
    ASSERT_THAT(run.kinds(), ElementsAre("unsupported")) << run;
    EXPECT_THAT(run.findings[0].message, HasSubstr(command[2]));
    EXPECT_TRUE(blames_guilty_line(run, run.findings[0]));
  }
}

}  // namespace
}  // namespace presil::test
