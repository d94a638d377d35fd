// Each check fires on a faulty kernel, at its line, and stays quiet on the nearest right one.
#include <set>

#include "testbench/mlu/faulty_case.h"

namespace presil::test {
namespace {

using testing::ElementsAre;

class MluRace : public testing::TestWithParam<Case> {};
TEST_P(MluRace, IsFoundAndItsNearMissIsNot) { expect_found("races", GetParam()); }

const std::vector<Case> races{
    {"load_then_compute", "stream-race",
     "__bang_add reads bytes 0..1023 of 'a' (1024 bytes of NRAM), which an earlier __memcpy_async "
     "writes with no sync between",
     "__sync_io()"},
    {"compute_then_store", "stream-race", "an earlier __bang_write_zero writes",
     "__sync_compute()"},
    {"load_overtakes", "stream-race", "writes byte 255 of 'a'"},
    {"sums_then_store", "stream-race", "an earlier __bang_reduce_sum writes"},
    {"gathered", "core-race", "writes bytes 400..403"},
    {"scalar_after_load", "stream-race", "a plain access reads bytes 148..151"},
    {"scalar_before_store", "stream-race", "an earlier plain access writes"},
    {"scalar_in_gdram", "stream-race", "bytes 1020..1023 of a buffer"},
    {"two_streams", "stream-race", "an earlier __memcpy_async reads", "__sync_io()"},
    {"within_nram", "stream-race", "__bang_relu reads", "that is not promised", "warning"},
    {"whole_range", "stream-race", "writes bytes 400..1023 of"},
    {"plain_copy", "stream-race", "__bang_relu reads"},
    {"copy_of_other_stream", "stream-race", "__memcpy reads bytes 0..3", "not promised", "warning"},
    {"behind_unrelated_copy", "stream-race", "an earlier __bang_move reads", "not promised",
     "warning"},
    {"two_moves", "stream-race", "an earlier __memcpy_async writes", "NRAM2NRAM", "warning"},
    {"transposes_a_load", "stream-race", "__bang_transpose reads"},
    {"overtakes_gather", "stream-race", "an earlier __gather reads"},
    {"lags_behind_others", "stream-race", "__bang_relu reads"},
    {"overtakes_others", "stream-race", "an earlier plain access reads"},
    {"many_uses", "stream-race", "__bang_relu reads"},
    {"many_readers", "core-race", "reads bytes 0..255"},
    {"pipeline", "stream-race", "bytes 0..511 of 'a'"},
    {"many_jobs", "stream-race", "task 399 (cluster 0, core 3)", "__sync_move()"},
    {"chosen_streams", "stream-race", "of 'shared'"},
    {"scattered", "core-race", "__scatter writes bytes 100..103"},
    {"block_tasks", "core-race", "task 99: __memcpy writes byte 12672 of a buffer",
     "no barrier can order Block tasks"},
    {"interleaved", "core-race", "bytes 16..19 of a buffer"},
    {"sum_in_gdram", "core-race", "which task 0 writes with no barrier between"},
    {"atomic_and_plain", "core-race", "__bang_atomic_add updates bytes 124..127"},
    {"staging", "core-race", "which the memory core of cluster 0 (beside task 0) writes",
     "put __sync_cluster() between"},
    {"reuse", "core-race", "bytes 28..31 of 'shared' (1024 bytes of SRAM)"},
    {"far_reader", "core-race", "task 5 (cluster 1, core 1) reads", "__sync_all_ipu()"},
    {"relay", "core-race", "the memory core of cluster 0", "put __sync_all() between"},
    {"two_jobs", "core-race", "which task 1 (cluster 0, core 1) of another job writes",
     "different Union jobs"},
    {"memory_core_too", "core-race", "the memory core", "__is_mpu()"},
    {"same_value", "core-race", "with the same value", "let one core", "warning"},
    {"same_fill", "core-race", "bytes 0..399", "let one core", "warning"}};
INSTANTIATE_TEST_SUITE_P(, MluRace, testing::ValuesIn(races), by_name);

class MluRule : public testing::TestWithParam<Case> {};
TEST_P(MluRule, IsFoundAndItsNearMissIsNot) { expect_found("rules", GetParam()); }

const std::vector<Case> rules{
    {"scalar_load", "uninitialized", "which come from unwritten bytes of 'a' (1024 bytes of NRAM)"},
    {"no_memset", "uninitialized", "unwritten bytes of a buffer", "cnrtMemset"},
    {"padding", "uninitialized",
     "copies back bytes 240..241 of a buffer of 16384 bytes in GDRAM, which come from unwritten "
     "bytes of 'a'",
     "__memcpy stored them here"},
    {"reduction", "uninitialized", "unwritten bytes of 'a'"},
    {"returned_count", "uninitialized", "unwritten bytes of 'a'", "__bang_count read"},
    {"accumulate", "uninitialized", "copies back bytes 0..127", "buffer was allocated here"},
    {"masked", "uninitialized", "unwritten bytes of 'a'"},
    {"earlier_task", "uninitialized", "copies back bytes 4..255"},
    {"unwritten_sram", "uninitialized", "unwritten bytes of 'shared'", "only the memory core"},
    {"structs", "uninitialized", "unwritten bytes of 'first'"},
    {"library_result", "uninitialized", "unwritten bytes of 'a'"},
    {"not_taken", "uninitialized", "unwritten bytes of 'a'"},
    {"relayed", "uninitialized", "copies back byte 11 of"},
    {"junk_offset", "uninitialized", "__gather depends on bytes 4..7 of 'offsets'"},
    {"far_offset", "out-of-bounds", "ending 1 bytes past"},
    {"direction", "wrong-space", "the source of __memcpy must be in NRAM, and it is in a buffer"},
    {"skipped_direction", "wrong-space", "the destination of __memcpy must be in SRAM"},
    {"operand_space", "wrong-space", "the source of __bang_relu must be in NRAM"},
    {"fill_space", "wrong-space", "must be in GDRAM, and it is in 'a'"},
    {"atomic_space", "wrong-space", "the target of __bang_atomic_add must be in GDRAM or SRAM"},
    {"count_in_bytes", "out-of-bounds", "writes 4096 bytes", "counts are in elements"},
    {"segnum_as_count", "out-of-bounds", "17 segments", "the number of segments minus 1"},
    {"old_tail", "misaligned", "at offset 12", "use __memset_nram"},
    {"half_format", "unsupported", "a half prints with %f"},
    {"odd_address", "misaligned", "its type needs a multiple of 4"},
    {"old_address", "misaligned", "at offset 32 of 'a' (1024 bytes of NRAM), and MLU200 needs"},
    {"old_count", "misaligned", "spans 192 bytes", "from 48 to 64"},
    {"old_period", "misaligned", "the period of __bang_cycle_add spans 64 bytes"},
    {"old_pool", "misaligned", "the number of channels"},
    {"old_transpose", "misaligned", "the width of __bang_transpose spans 32 bytes"},
    {"old_copy", "misaligned", "the size of __memcpy spans 100 bytes", "", "warning"},
    {"zero_count", "bad-count", "the count of __bang_relu is 0"},
    {"zero_fill", "bad-count", "the count of __gdramset is 0"},
    {"zero_copy", "bad-count", "the size of __memcpy is 0", "", "warning"},
    {"period", "bad-count", "is 100, which is no multiple of its period, 32"},
    {"segnum", "bad-count", "is 65536"},
    {"shifted", "overlap", "share bytes 4..255 of 'a'"},
    {"widening", "overlap", "share bytes 0..255"},
    {"own_pattern", "overlap", "the second source and the destination"},
    {"transpose_in_place", "overlap", "__bang_transpose"},
    {"copy_up", "overlap", "share byte 16 of 'a'"},
    {"copy_down", "overlap", "share bytes 16..19", "", "warning"},
    {"segments", "overlap", "4 segments of 16 bytes (its destination), and they overlap"},
    {"ldram_direction", "wrong-space", "must be in LDRAM, and it is in a buffer", "", "warning"},
    {"part_overrun", "out-of-bounds", "ending 4 bytes past the part 'low' (512 bytes)"},
    {"into_part", "out-of-bounds", "runs 4 bytes into the part 'a + 128'"},
    {"parts_overlap", "overlap", "shares 112 bytes with the part 'a'", "PRESIL_FORGET_PARTS"},
    {"part_too_large", "out-of-bounds", "at offset 512 does not fit in 'a'"},
    {"parts_of_each_task", "out-of-bounds", "task 99: "},
    {"reciprocal_domain", "undefined", "element 70 of the source of __bang_active_reciphp is -2",
     "", "warning"},
    {"half_domain", "undefined", "element 3000 of the source of __bang_active_exp is 12", "",
     "warning"},
    {"old_domain", "undefined", "from 1e-08 to 200000", "", "warning"},
    {"many_overruns", "out-of-bounds", "ending 16 bytes past 'a'"},
    {"many_empty", "bad-count", "is 0"},
    {"old_many_counts", "misaligned", "spans 400 bytes"},
    {"host_read", "bad-address", "host code reads offset 100 of a buffer of 400 bytes"},
    {"host_write_after_launch", "bad-address", "host code writes", "cnrtMemcpy"},
    {"long_copy", "out-of-bounds", "has 100 bytes left in its allocation, and 101 are asked for"},
    {"copy_direction", "wrong-space", "the destination of a copy or fill is not device memory"},
    {"double_free", "use-after-free", "cnrtFree", "freed here"},
    {"leak", "leak", "2 buffers (200 bytes) were allocated here", "", "warning"}};
INSTANTIATE_TEST_SUITE_P(, MluRule, testing::ValuesIn(rules), by_name);

TEST(MluFindings, OneBugGivesOneFindingAndTwoGiveTwo) {
  for (const char* name : {"many_uses", "many_readers"}) {
    EXPECT_EQ(scenario("races", name).findings.size(), 1) << name;
  }
  for (const char* name : {"many_overruns", "many_empty", "direction", "part_overrun"}) {
    EXPECT_EQ(scenario("rules", name).findings.size(), 1) << name;
  }
  EXPECT_EQ(scenario("rules", "old_many_counts", {"--board", "mlu270"}).findings.size(), 1);
  EXPECT_EQ(scenario("races", "two_missing_syncs").findings.size(), 2);
  EXPECT_EQ(scenario("rules", "two_short_arrays").findings.size(), 2);
}

TEST(MluFindings, TheReportListsTheOtherPlacesOfOneBug) {
  const auto result = scenario("rules", "many_overruns");
  std::set<std::uint64_t> lines;
  for (const auto& [label, stack] : result.findings.at(0).others) lines.insert(stack.at(0).line);
  const std::uint64_t first = line_marked("rules", "many_overruns");
  EXPECT_THAT(lines, ElementsAre(first + 1, first + 2, first + 3));
}

TEST(MluFindings, ASuppressedFindingHidesNoOtherOfItsCause) {
  const Scratch scratch;
  const std::string file = scratch.write("known", "out-of-bounds:clear_one_too_many\n");
  EXPECT_EQ(scenario("rules", "two_short_arrays", {"--suppress", file}).findings.size(), 2);
}

TEST(MluFindings, ACopyThatNamesLdramForGdramIsCarriedOut) {
  for (const char* check : {"on", "off"}) {
    EXPECT_EQ(scenario("rules", "ldram_direction", {"--check", check}).out, "3\n3\n3\n3\n");
  }
}

TEST(MluFindings, Mlu300TakesAnyCountAndAlignedElement) {
  for (const char* name :
       {"old_address", "old_count", "old_period", "old_pool", "old_copy", "old_domain"}) {
    EXPECT_THAT(scenario("rules", name).kinds(), ElementsAre()) << name;
  }
}

TEST(MluFindings, AnAsyncCopyWithinNramIsOnlyAWarningOnMlu590Too) {
  const auto result = scenario("races", "within_nram", {"--board", "mlu590"});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.kinds(), testing::ElementsAre("stream-race"));
}

TEST(MluFindings, AHostAccessEndsTheProgramWithItsOutputWritten) {
  EXPECT_EQ(scenario("rules", "host_read").out, "before\n");
  EXPECT_EQ(capture({{built("tests/mlu/rules"), "host_read"}}).status, 66);
}

TEST(MluFindings, NoneIsMadeWithChecksOff) {
  for (const char* name : {"scalar_load", "padding", "direction", "zero_count", "leak"}) {
    EXPECT_THAT(scenario("rules", name, {"--check", "off"}).kinds(), ElementsAre()) << name;
  }
}

TEST(MluFindings, CanBeSuppressed) {
  const Scratch scratch;
  const std::string file = scratch.write("known", "core-race:sum_in_gdram_kernel\n");
  EXPECT_EQ(scenario("races", "sum_in_gdram", {"--suppress", file}).status, 0);
  EXPECT_EQ(scenario("races", "reuse", {"--suppress", file}).status, 66);
}

}  // namespace
}  // namespace presil::test
