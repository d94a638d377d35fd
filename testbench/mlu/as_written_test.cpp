// Each fault of scalar code is found at its line, and its near miss is clean, with and without
// optimisation.
#include "testbench/mlu/faulty_case.h"

namespace presil::test {
namespace {

class MluScalarCase : public testing::TestWithParam<Case> {};

TEST_P(MluScalarCase, IsJudgedAsWritten) {
  for (const char* level : {"O0", "O2", "O3"}) {
    SCOPED_TRACE(level);
    expect_found("as_written", GetParam(), std::string("_") + level);
  }
}

const std::vector<Case> cases{
    {"hoisted_load", "uninitialized", "a branch depends on unwritten bytes of 'a'"},
    {"both_arms_loaded", "stream-race", "a plain access reads bytes 0..3 of 'a'"},
    {"dead_store", "out-of-bounds", "writes 4 bytes at offset 1024"},
    {"unused_load", "out-of-bounds", "reads 4 bytes at offset 16384"},
    {"unrolled_overrun", "out-of-bounds", "past the local variable 'values' (32 bytes)"},
    {"hoisted_branch", "uninitialized", "a branch depends on"},
    {"parameter", "out-of-bounds", "past the parameter 'shape' (32 bytes)"},
    {"through_pointer", "out-of-bounds", "past the local variable 'values' (16 bytes)"},
    {"variable_length", "out-of-bounds", "past a local array of variable length (20 bytes)"},
    {"copy_to_local", "out-of-bounds", "__memcpy writes 36 bytes"},
    {"constant", "out-of-bounds", "past the constant 'primes' (16 bytes)"},
    {"far_constant", "out-of-bounds", "ending 4 bytes past"},
    {"local_branch", "uninitialized", "unwritten bytes of the local variable 'best'",
     "give the variable a value on every path"},
    {"local_sum", "uninitialized", "the host copies back bytes 0..3"},
    {"two_unwritten", "uninitialized", "a branch depends on"},
    {"large_local", "uninitialized", "an address depends on"},
    {"each_round", "uninitialized", "the local variable 'value'"},
    {"count", "uninitialized", "an argument of __memcpy depends on"},
    {"clamped_count", "uninitialized", "an argument of __memcpy depends on"},
    {"gather_by_bits", "uninitialized", "__gather depends on byte 256 of 'c'"},
    {"filter_by_bits", "uninitialized", "the host copies back bytes 20..23"},
    {"joined_bits", "uninitialized", "a branch depends on"},
    {"reduce_into_fresh", "uninitialized", "the host copies back bytes 0..15"},
    {"unrolled_copy", "uninitialized", "the local variable 'values'"},
    {"empty_optional", "uninitialized", "a branch depends on unwritten bytes of a returned"},
    {"complex_numbers", "out-of-bounds", "writes 4 bytes at offset 16384"},
    {"memory_core_load", "uninitialized", "an address depends on", "__is_ipu()", "warning"},
    {"printed", "uninitialized", "what printf prints depends on"},
    {"filled", "uninitialized", "the host copies back bytes 640..767"},
    {"harmless_arithmetic", "uninitialized", "the host copies back bytes 8..11"},
    {"through_calls", "uninitialized", "the local variable 'shape'"},
    {"packed_bits", "uninitialized", "the local variable 'junk'"},
    {"standard_library", "uninitialized", "the local variable 'values'"},
    {"members_in_nram", "uninitialized", "the host copies back byte 4 of"},
    {"whole_structs", "uninitialized", "the host copies back bytes 40..47"},
    {"small_struct", "uninitialized", "the host copies back byte 4 of"},
    {"shift", "undefined", "a value of 32 bits is shifted by 32"},
    {"negative_shift", "undefined", "is shifted by -1"},
    {"unused_division", "undefined", "an integer division by zero"},
    {"overflow", "undefined", "the division of -2147483648 by -1 overflows"},
    {"constants", "undefined", "arithmetic on constants"},
    {"no_return", "undefined", "a function reaches its end and returns no value"},
    {"constant_store", "wrong-space", "which is __mlu_const__"},
    {"constant_copy", "wrong-space", "which is __mlu_const__"},
    {"memory_core_store", "uninitialized", "the memory core of cluster 0", "__is_ipu()"}};
INSTANTIATE_TEST_SUITE_P(, MluScalarCase, testing::ValuesIn(cases), by_name);

TEST(MluScalarCode, ExitStopsTheKernelUnlessJunkLedTheMemoryCoreThere) {
  for (const char* program : {"as_written_O0", "as_written_O2"}) {
    for (const char* check : {"on", "off"}) {
      const auto right = scenario(program, "quits_ok", {"--check", check});
      EXPECT_EQ(right.status, 0) << right;
      EXPECT_THAT(right.kinds(), testing::IsEmpty());
    }
    const auto faulty = scenario(program, "quits");
    ASSERT_THAT(faulty.kinds(), testing::ElementsAre("protocol")) << faulty;
    EXPECT_THAT(faulty.findings[0].message, testing::HasSubstr("the kernel exited with -1"));
    EXPECT_EQ(faulty.findings[0].stack.at(0).line, line_marked("as_written", "quits"));
  }
}

TEST(MluScalarCode, AnUnwrittenVariableIsOneFindingHoweverItsLoopIsUnrolled) {
  for (const char* program : {"as_written_O0", "as_written_O2", "as_written_O3"}) {
    EXPECT_EQ(scenario(program, "unrolled_copy").findings.size(), 1) << program;
  }
}

TEST(MluScalarCode, ABuiltinRunsWithAnUnwrittenCountThatIsPossible) {
  EXPECT_THAT(scenario("as_written_O2", "clamped_count").out, testing::StartsWith("7\n"));
}

// The checks must not change what is counted.
TEST(MluScalarCode, TakesTheSameTimeWithChecksOnAndOff) {
  for (const Case& each : cases) {
    if (each.name == "harmless_arithmetic") continue;  // unchecked, its division by zero stops it
    const auto time_with = [&](const char* check) {
      return scenario("as_written_O2", each.name + "_ok", {"--check", check}).simulated_ns;
    };
    EXPECT_EQ(time_with("on"), time_with("off")) << each.name;
  }
}

}  // namespace
}  // namespace presil::test
