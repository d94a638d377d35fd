// Compiled kernels on the simulated chips: right results, and findings for faulty ones.
#include "testbench/mlu/programs.h"

namespace presil::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

void expect_passes(const Run& result) {
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_EQ(result.out, "passed\n");
  EXPECT_THAT(result.kinds(), IsEmpty());
}

const auto by_value = [](const auto& info) { return std::string(info.param); };

class MluExecution : public testing::TestWithParam<const char*> {};

TEST_P(MluExecution, IsRightOnEveryChipCheckedOrNot) {
  for (const char* board : {"mlu220", "mlu270", "mlu290", "mlu370", "mlu590"}) {
    SCOPED_TRACE(board);
    const auto checked = scenario("execution", GetParam(), {"--board", board});
    const auto unchecked = scenario("execution", GetParam(), {"--board", board, "--check", "off"});
    // These break a rule on purpose, to show what the kernel then gets.
    const std::map<std::string, std::string> breaks{{"atomics", "core-race"},
                                                    {"memory_core_junk", "uninitialized"},
                                                    {"unwritten", "uninitialized"}};
    if (const auto kind = breaks.find(GetParam()); kind != breaks.end()) {
      EXPECT_EQ(checked.out, "passed\n");
      EXPECT_THAT(checked.kinds(),
                  testing::AllOf(testing::Not(IsEmpty()), testing::Each(kind->second)));
    } else {
      expect_passes(checked);
    }
    expect_passes(unchecked);
    EXPECT_EQ(checked.board, board);
    EXPECT_EQ(checked.operations, unchecked.operations);
  }
}

INSTANTIATE_TEST_SUITE_P(, MluExecution,
                         testing::Values("identity", "sizes", "memory_core", "barriers", "atomics",
                                         "memory_core_junk", "variables", "arguments",
                                         "scalar_conversions", "fills", "unwritten"),
                         by_value);

TEST(MluKernels, AssemblyRegistersAndScalarsAreRight) {
  for (const char* name : {"assembly", "registers", "scalars", "shorthands", "twice_as_long"}) {
    SCOPED_TRACE(name);
    expect_passes(scenario("modern", name));
    expect_passes(scenario("modern", name, {"--check", "off"}));
  }
}

class MluHelpers : public testing::TestWithParam<const char*> {
 protected:
  static void check(const std::string& program) {
    for (const char* name : {"every_int", "every_float", "half_rounding", "sum_pool"}) {
      SCOPED_TRACE(name);
      expect_passes(run({"--board", GetParam()}, {program, name}));
    }
  }
};

TEST_P(MluHelpers, OursAreRightForEveryValue) { check(built("tests/mlu/helpers")); }

TEST_P(MluHelpers, MmcvsAreRightForEveryValue) {
  const std::string header = conformance("reference/common_mlu_helper.hpp");
  if (header.empty()) GTEST_SKIP() << "no conformance folder";
  const Scratch scratch;
  const std::string arch = GetParam() == std::string("mlu270") ? "mtp_270" : "mtp_372";
  const Output build = presil({"cc", source("testbench/mlu/programs/helpers.mlu"), "-O2", "-Wall",
                               "-Werror", "--bang-mlu-arch=" + arch,
                               "-DREFERENCE=\"" + header + '"', "-o", scratch.path("app")});
  ASSERT_EQ(build.status, 0) << build;
  check(scratch.path("app"));
}

INSTANTIATE_TEST_SUITE_P(, MluHelpers, testing::Values("mlu270", "mlu370"), by_value);

struct Faulty {
  const char* scenario;
  const char* kind;
  const char* message;
  bool stops = false;
};

class MluFault : public testing::TestWithParam<Faulty> {};

TEST_P(MluFault, IsReportedAtItsLineAndTheDeviceGoesOn) {
  const Faulty& fault = GetParam();
  const Scratch scratch;
  const auto result = scenario("faults", fault.scenario,
                               {"--board", changed_board(scratch, {{"hang_steps", "5000000"}})});
  EXPECT_EQ(result.status, 66) << result;
  EXPECT_EQ(result.out, std::string(fault.stops ? "cnrtErrorKernelTrap" : "cnrtSuccess") +
                            ", then cnrtSuccess\n");
  ASSERT_THAT(result.kinds(), ElementsAre(fault.kind));
  EXPECT_THAT(result.findings[0].message, HasSubstr(fault.message));
  ASSERT_THAT(result.findings[0].stack, testing::Not(IsEmpty()));
  EXPECT_THAT(result.findings[0].stack[0].file, testing::EndsWith("faults.mlu"));
  if (const std::uint64_t line = line_marked("faults", fault.scenario)) {
    EXPECT_EQ(result.findings[0].stack[0].line, line);
  }
}

INSTANTIATE_TEST_SUITE_P(
    , MluFault,
    testing::Values(
        Faulty{"nram_store", "out-of-bounds",
               "writes 4 bytes at offset 400, ending 4 bytes past 'tile' (400 bytes of NRAM)"},
        Faulty{"gdram_load", "out-of-bounds", "reads 4 bytes at offset 120"},
        Faulty{"local_array", "out-of-bounds", "past the local variable 'small' (16 bytes)"},
        Faulty{"struct_copy", "out-of-bounds", "writes 12 bytes at offset 112"},
        Faulty{"builtin_source", "out-of-bounds", "__bang_add reads 400 bytes (its second source)"},
        Faulty{"strided_copy", "out-of-bounds",
               "3 segments of 8 bytes (its destination) at offset 0, ending 2 bytes past"},
        Faulty{"before_start", "out-of-bounds",
               "starting 4 bytes before 'staged' (64 bytes of SRAM)"},
        Faulty{"freed", "use-after-free", "after cnrtFree"},
        Faulty{"host_pointer", "bad-address", "not device memory", true},
        Faulty{"null_pointer", "bad-address", "at 0x74", true},
        Faulty{"negative_count", "out-of-bounds", "the count of __bang_write_zero is -1", true},
        Faulty{"zero_period", "out-of-bounds", "the period of __bang_cycle_add is 0", true},
        Faulty{"division", "undefined", "task 0: an integer division by zero"},
        Faulty{"recursion", "out-of-bounds", "its stack overflowed", true},
        Faulty{"assertion", "protocol", "'past == 0' failed", true},
        Faulty{"endless", "hang", "task 0 is still running", true},
        Faulty{"deadlock", "barrier",
               "tasks 0-1, 3 and the memory core of cluster 0 wait in __sync_cluster for ever; "
               "task 2 (cluster 0, core 2) has returned",
               true}),
    [](const auto& info) { return std::string(info.param.scenario); });

TEST(MluKernels, AccessesThatEndWithTheirObjectAreClean) {
  const auto result = scenario("faults", "near_misses");
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.out, testing::Not(HasSubstr("Trap")));
}

TEST(MluKernels, UncheckedCodeHasNoBoundsButSurvivesACrash) {
  EXPECT_EQ(scenario("faults", "nram_store", {"--check", "off"}).status, 0);
  const auto result = scenario("faults", "null_pointer", {"--check", "off"});
  EXPECT_EQ(result.out, "cnrtErrorKernelTrap, then cnrtSuccess\n");
  ASSERT_THAT(result.kinds(), ElementsAre("bad-address"));
  EXPECT_EQ(result.findings[0].stack.at(0).line, line_marked("faults", "gdram_load"));
}

TEST(MluKernels, InvalidLaunchesReturnErrorsAndAreFindings) {
  expect_passes(scenario("faults", "bad_launches", {"--check", "off"}));
  const auto result = scenario("faults", "bad_launches");
  EXPECT_EQ(result.status, 66);
  ASSERT_THAT(result.findings, testing::Not(IsEmpty()));
  EXPECT_EQ(result.findings[0].message,
            "misbehave did not run: a grid of 0 x 1 x 1 tasks has none");
  EXPECT_THAT(result.findings[0].stack.at(0).file, testing::EndsWith("faults.mlu"));
}

TEST(MluKernels, ALastCallWithoutALaunchIsReported) {
  const Output direct = capture({{built("tests/mlu/faults"), "never_launched"}});
  EXPECT_THAT(direct.err, HasSubstr("did not run: it was called without <<<...>>>"));
  EXPECT_EQ(direct.status, 66);
}

TEST(MluKernels, ADirectRunIsCheckedAndPrintsItsEstimate) {
  const Output clean = capture({{built("tests/mlu/execution"), "barriers"}});
  EXPECT_EQ(clean.status, 0);
  EXPECT_THAT(clean.err,
              testing::ContainsRegex("on mlu370 .checked.:\n +[0-9.]+ .s  ring, 1 launch\n"));
  EXPECT_EQ(capture({{built("tests/mlu/execution"), "barriers"}, {{"PRESIL_QUIET", "1"}}}).err, "");
  const Output faulty = capture({{built("tests/mlu/faults"), "nram_store"}});
  EXPECT_EQ(faulty.status, 66);
  EXPECT_THAT(faulty.out, HasSubstr("then cnrtSuccess"));
  EXPECT_THAT(faulty.err, HasSubstr("faults.mlu:"));
}

TEST(MluKernels, ABoardThatCannotRunTheKernelIsRefused) {
  const Scratch scratch;
  const std::map<std::string, std::string> reasons{
      {"mlu270", "was built for mtp_372, and the board is mlu270"},
      {changed_board(scratch, {{"nram_kib", "64"}}),
       "needs 131072 bytes of NRAM, and mlu370 has 65536"}};
  for (const auto& [board, reason] : reasons) {
    const auto result = scenario("timing", "waiting", {"--board", board});
    EXPECT_EQ(result.status, 125);
    EXPECT_THAT(result.err, HasSubstr(reason));
  }
}

}  // namespace
}  // namespace presil::test
