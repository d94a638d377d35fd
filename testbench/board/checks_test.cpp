// Each check fires on its bug, once, at the guilty line. programs/coherence.cpp has the near
// misses.
#include "testbench/board/run_case.h"

namespace presil::test {
namespace {

struct Bug {
  std::string name;
  std::string kind;
  std::string text;  // printed with the finding
  Words boards{"v1", "kd"};
  int status = 66;
};

class Checks : public testing::TestWithParam<Bug> {};

TEST_P(Checks, NameTheBugAndItsLine) {
  const Bug& bug = GetParam();
  for (const std::string& board : bug.boards) {
    const auto run = run_case(board, {bug.name});
    ASSERT_THAT(run.kinds(), ElementsAre(bug.kind)) << board << run;
    EXPECT_THAT(run.err, HasSubstr(bug.text)) << board;
    EXPECT_TRUE(blames_guilty_line(run, run.findings[0])) << board;
    EXPECT_EQ(run.status, bug.status) << board << run;
  }
}

const Words v1{"v1"};

INSTANTIATE_TEST_SUITE_P(
    Bugs, Checks,
    testing::ValuesIn(std::vector<Bug>{
        {"no_flush", "missing-flush", "source) reads bytes 0..127 of buffer 1"},
        {"zeros_never_flushed", "missing-flush", "buffer 1 has never been flushed"},
        {"short_flush", "missing-flush", "y) reads byte 9999 of buffer 1"},
        {"write_after_flush", "missing-flush", "byte 77 of buffer 3"},
        {"one_byte_of_a_large_input", "missing-flush", "byte 5000001 of buffer 1"},
        {"no_flush_after_many_good_rounds", "missing-flush", "byte 300001 of buffer 1"},
        {"invalidate_discards_padding", "missing-flush", "throws away byte 80006 of buffer 2"},
        {"two_values_unflushed", "missing-flush", "reads 4 bytes within bytes 0..8191"},
        {"flush_of_no_length", "missing-flush", "its last flush had a length of 0"},
        {"flush_at_the_physical_address", "bad-address", "less 0x20000000", v1},
        {"invalidate_and_read_while_running", "missing-invalidate", "while operation 1 was running",
         v1},
        {"sleep_in_place_of_a_poll", "missing-invalidate", "happened to finish in time", v1, 0},
        {"input_rewritten_while_running", "busy", "the CPU wrote bytes 100..101 of buffer 1", v1},
        {"output_written_while_running", "busy", "the CPU writes bytes 10..11 of buffer 1", v1},
        {"invalidate_discards", "missing-flush", "an invalidate throws away byte 5"},
        {"dirty_output", "missing-flush", "writes over bytes 0..127"},
        {"no_invalidate", "missing-invalidate", "reads bytes 4..5 of buffer 1"},
        {"short_invalidate", "missing-invalidate", "reads byte 8191 of"},
        {"short_invalidate_then_memcpy", "missing-invalidate", "reads bytes 8190..8191 of"},
        {"memcmp_without_invalidate", "missing-invalidate", "reads bytes 0.."},
        {"wrong_buffer_invalidated", "missing-invalidate", "buffer 4 has never been invalidated"},
        {"invalidate_before_the_command", "missing-invalidate", "came before operation 1 started"},
        {"read_beside_own_write", "missing-invalidate", "reads byte 8 of"},
        {"save_without_invalidate", "missing-invalidate", "reads bytes 0..524287"},
        {"read_while_running", "missing-invalidate", "is still writing", v1},
        {"output_too_small", "out-of-bounds", "(127 bytes), 1 past its end"},
        {"dense_output_of_padded_rows", "out-of-bounds", "bytes 0..297 of buffer 2 (210 bytes)"},
        {"far_past_the_end", "out-of-bounds", "19872 past its end"},
        {"flush_too_long", "out-of-bounds", "a flush covers bytes 10..100"},
        {"freed_source", "use-after-free", "buffer 1 was freed:\n    #0 Driver::free"},
        {"freed_then_invalidated", "use-after-free", "buffer 1 was allocated:"},
        {"freed_then_touched", "use-after-free", "the CPU writes byte 0", {"v1", "kd"}, 139},
        {"source_is_no_buffer", "bad-address", "in no device buffer"},
        {"flush_of_no_buffer", "bad-address", "a flush covers 16 bytes"},
        {"partial_overlap", "bad-address", "partly overlap, in bytes 126..127"},
        {"never_written", "uninitialized", "bytes 0..31 of buffer 1", {"v1", "v2", "kd"}},
        {"one_element_unwritten", "uninitialized", "x) reads bytes 700..701"},
        {"last_row_unwritten", "uninitialized", "bytes 234..319", {"v1", "v2", "kd"}},
        {"table_never_flushed", "missing-flush", "(conv, table) reads bytes 0..255 of buffer 3"},
        {"filters_changed_after_many_runs", "missing-flush", "(conv, filters) reads byte 20000 of"},
        {"filters_too_short", "out-of-bounds", "(32752 bytes), 16 past its end"},
        {"table_never_written", "uninitialized", "(conv, table) reads bytes 0..255"},
        {"depthwise_in_place", "bad-address", "this engine cannot work in place", v1},
        {"depthwise_inherits_its_activation", "bad-register", "ACTIVATION was last written", v1, 0},
        {"derived_register_is_wrong", "bad-register", "THRESHOLD was last written", v1},
        {"layer_for_another_board", "bad-register", "every field is right for board v1", {"v2"}},
        {"image_scale_is_zero", "bad-register", "0 and 0 as its image's scale", v1, 0},
        {"filter_scale_is_zero", "bad-register", "0 and 0 as its filters' scale", v1, 0},
        {"kd_average_has_no_factor", "bad-register", "with a factor of 0", {"kd"}, 0},
        {"kd_convolution_is_too_tall", "bad-register", "too large for the engine", {"kd"}},
        {"kd_scale_is_null", "bad-address", "the image's scale pointer 0x0", {"kd"}},
        {"kd_pooling_has_the_wrong_size", "bad-register", "give one 2 wide and 2 high", {"kd"}},
        {"unknown_register", "bad-register", "0x100", v1},
        {"read_only_register", "bad-register", "read-only", v1},
        {"narrow_write", "bad-register", "warning: bad-register: a 32-bit write", v1, 0},
        {"straddling_read", "bad-register", "straddles two registers", v1},
        {"invalid_mode", "bad-register", "error: bad-register"},
        {"lengths_disagree", "bad-register", "63", v1},
        {"reprogrammed_while_running", "busy", "operation 1 (bypass) was started:", v1},
        {"freed_while_running", "busy", "is freed while operation 1", v1},
        {"refilled_while_running", "busy", "a flush changes byte 9 of buffer 1", v1},
        {"stale_after_many_stores", "missing-invalidate", "reads bytes 4002..4003 of"},
        {"stale_after_a_string_store", "missing-invalidate", "reads byte 2097142 of"},
        {"stale_after_a_short_read", "missing-invalidate", "reads byte 4 of"},
        {"stale_among_many_results", "missing-invalidate", "byte 4 of buffer 17001", {"kd"}},
        {"flag_in_the_outputs_line", "busy", "writes byte 63 of buffer 1 (128 bytes), in a 64", v1,
         0},
        {"dirty_line_before_the_command", "busy", "did not flush byte 1 of", {"v1", "kd"}, 0},
        {"another_thread_changes_the_source", "thread-race", "in thread 2 (loader) of", v1, 0},
        {"writable_mapping_of_a_read_only_node", "bad-address", "not opened for writing", v1, 0},
        {"mapping_of_a_write_only_node", "bad-address", "not opened for reading", v1, 0},
        {"private_mapping", "bad-address", "pass MAP_SHARED", v1},
        {"leaks", "leak", "warning: leak: 3 buffers (300 bytes)", {"v1", "kd"}, 0},
        {"unknown_ioctl", "unsupported", "no ioctl 0x40104677", {"v1", "kd"}, 0}}),
    [](const auto& info) { return info.param.name; });

TEST(Folding, KeepsTwoBugsAtOneLineApart) {
  const auto run = run_case("v1", {"short_flush_and_none"});
  ASSERT_THAT(run.kinds(), ElementsAre("missing-flush", "missing-flush"));
  EXPECT_THAT(run.err, HasSubstr("its last flush covered bytes 0..63 only"));
  EXPECT_THAT(run.err, HasSubstr("bytes 0..127, but came before the write"));
  for (const ReportedFinding& finding : run.findings) EXPECT_EQ(finding.count, 4);
}

TEST(GivingUp, IsSaidOnceForEachPlace) {
  for (const char* name : {"same_input_again", "overwrite_part_of_a_result",
                           "overwrite_from_two_blocks_of_code", "threads_overwrite_a_result"}) {
    for (const char* board : {"v1", "kd"}) {
      const auto run = run_case(board, {name});
      EXPECT_EQ(run.status, 0) << run;
      EXPECT_THAT(run.findings, IsEmpty());
      EXPECT_THAT(run.err,
                  testing::ContainsRegex("check gave up on pages of buffer .*coherence.cpp:"));
      EXPECT_LE(std::ranges::count(run.err, '\n'), 2) << run;
      EXPECT_THAT(run.report, HasSubstr(R"("gave_up":[{"name":"missing-invalidate","count":)"));
      EXPECT_TRUE(clean(run_case(board, {name}, {"--check", "off"}))) << name;
    }
  }
}

TEST(OtherEngines, GetTheSameChecks) {
  for (const char* engine : {"rtl", "lockstep"}) {
    for (const auto& [name, kind] : {std::pair{"short_flush", "missing-flush"},
                                     {"short_invalidate", "missing-invalidate"},
                                     {"far_past_the_end", "out-of-bounds"},
                                     {"freed_source", "use-after-free"},
                                     {"last_row_unwritten", "uninitialized"},
                                     {"freed_while_running", "busy"},
                                     {"read_only_register", "bad-register"}}) {
      EXPECT_THAT(run_case("v1", {name}, {"--engine", engine}).kinds(), ElementsAre(kind))
          << engine << " " << name;
    }
    EXPECT_TRUE(
        clean_or_gave_up(run_case("kd", {"random_correct_steps", "1"}, {"--engine", engine})));
    EXPECT_TRUE(clean(run_case("v1", {"row_padding"}, {"--engine", engine})));
  }
}

TEST(ChecksOff, ADriverStillGetsStaleDataButNoFinding) {
  for (const char* name :
       {"no_flush", "no_invalidate", "invalidate_discards", "output_too_small"}) {
    EXPECT_TRUE(clean(run_case("v1", {name}, {"--check", "off"}))) << name;
  }
}

TEST(ChecksOff, AnOperationThatHasNoResultIsStillReported) {
  EXPECT_THAT(run_case("v1", {"far_past_the_end"}, {"--check", "off"}).kinds(),
              ElementsAre("out-of-bounds"));
}

TEST(Findings, RepeatsFoldAcrossProcesses) {
  const auto run = test::run({"--board", "v1"}, {"sh", "-c", R"("$0" repeated; "$0" repeated)",
                                                 built("tests/driver_cases")});
  ASSERT_THAT(run.kinds(), ElementsAre("out-of-bounds"));
  EXPECT_EQ(run.findings[0].count, 50);
  EXPECT_THAT(run.err, testing::EndsWith("presil: found 50 out-of-bounds errors\n"));
}

TEST(Findings, ShowInlinedFramesAndNoneOfPresils) {
  const auto run = run_case("v1", {"flush_too_long"});
  Words functions;
  for (const ReportedFrame& frame : run.findings.at(0).stack) functions.push_back(frame.function);
  EXPECT_THAT(functions, ElementsAre("Driver::cache", "Driver::flush", "flush_too_long_body",
                                     "flush_too_long", "main"));
}

}  // namespace
}  // namespace presil::test
