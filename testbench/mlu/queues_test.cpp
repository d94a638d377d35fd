// Order between queues and the host, pinned buffers, and the exit status.
#include "testbench/mlu/faulty_case.h"

namespace presil::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Output run_directly(const std::string& name) {
  return capture({{built("tests/mlu/queues"), name}});
}

class MluQueue : public testing::TestWithParam<Case> {};
TEST_P(MluQueue, FaultIsFoundOnceAndItsNearMissIsNot) {
  expect_found("queues", GetParam());
  EXPECT_EQ(scenario("queues", GetParam().name).findings.size(), 1);
  EXPECT_EQ(run_directly(GetParam().name).status, 66);
  EXPECT_EQ(run_directly(GetParam().name + "_ok").status, 0);
}

const std::vector<Case> cases{
    {"two_kernels", "queue-race",
     "pass_on on queue 2 reads bytes 0..3 of a buffer of 32768 bytes in GDRAM, which put on queue "
     "1 writes",
     "cnrtQueueWaitNotifier on queue 2"},
    {"early_notifier", "queue-race", "cnrtMemsetAsync on queue 2 writes bytes 1020..1023"},
    {"gaps", "queue-race", "writes bytes 120..123"},
    {"atomics", "queue-race", "which count_up on queue 1 updates"},
    {"device_variable", "queue-race", "of 'setting'"},
    {"blocking_copy", "queue-race", "cnrtMemcpy reads bytes 0..3", "does not wait for queue 1"},
    {"read_stack", "queue-race", "host code reads byte 0 of the destination of cnrtMemcpyAsync"},
    {"read_heap", "queue-race", "host code reads byte 0 of the destination"},
    {"read_pinned", "queue-race", "host code reads byte 96 of the destination"},
    {"read_in_thread", "queue-race", "host code reads byte 12 of the destination"},
    {"other_half", "queue-race", "host code writes byte 252 of the destination"},
    {"change_source", "queue-race", "host code writes byte 8 of the source"},
    {"change_source_with_threads", "queue-race", "host code has changed byte 8 of the source"},
    {"write_to_file", "queue-race", "host code reads byte 0 of the destination"},
    {"free_pageable", "queue-race", "host code has freed the source"},
    {"free_between_blocks", "queue-race", "host code has freed the source"},
    {"pipeline", "queue-race", "which cnrtMemcpyAsync on queue 3 reads"},
    {"free_device", "queue-race", "cnrtFree frees bytes 0..3"},
    {"free_pinned", "queue-race", "cnrtFreeHost frees 100 bytes of host memory"},
    {"destroy_queue", "queue-race", "destroys queue 1, where put may not have finished"},
    {"copy_past_pinned", "out-of-bounds", "has 1000 bytes left in its allocation"},
    {"copy_from_freed", "use-after-free", "the source of a copy"},
    {"store_past_pinned", "out-of-bounds", "writes offset 1024 of a pinned buffer of 1024 bytes"},
    {"store_in_padding", "out-of-bounds", "has written offset 1000 of a pinned buffer"},
    {"load_from_freed", "use-after-free", "reads offset 4 of a pinned buffer"}};
INSTANTIATE_TEST_SUITE_P(, MluQueue, testing::ValuesIn(cases), by_name);

TEST(MluQueues, RandomRacesAreFoundExactlyWhenAFullSearchFindsOne) {
  const auto result = scenario("random_queues", "agree");
  EXPECT_EQ(result.out, "passed\n");
  EXPECT_THAT(result.kinds(), testing::Each("queue-race"));
}

TEST(MluQueues, AProgramWorksBesideBuffersThatAreUnderWay) {
  const auto result = scenario("queues", "busy_beside_copies");
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_EQ(result.out, "012345678910111213141516171819\npassed\n");
}

TEST(MluQueues, TheCheckSaysWhereItMayMissARead) {
  const auto result = scenario("queues", "small_buffer_with_threads");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, HasSubstr("may miss an early read"));
  EXPECT_THAT(result.report, HasSubstr("gave_up"));
}

TEST(MluQueues, NothingIsFoundWithChecksOff) {
  for (const char* name : {"two_kernels", "read_stack", "free_pinned", "destroy_queue"}) {
    const auto result = scenario("queues", name, {"--check", "off"});
    EXPECT_EQ(result.status, 0) << name;
    EXPECT_THAT(result.kinds(), ElementsAre()) << name;
  }
}

TEST(MluExit, IsCleanWithWorkUnderWay) {
  EXPECT_EQ(run_directly("never_waits").status, 0);
  for (int i = 0; i < 5; ++i) {
    EXPECT_EQ(run_directly("exit_while_launching").status, 0);
    EXPECT_EQ(scenario("queues", "exit_while_launching").status, 0);
  }
}

TEST(MluExit, Is66AfterAnErrorHoweverTheProgramEnds) {
  for (const char* name : {"by_return", "by_underscore_exit", "by_quick_exit", "by_another_thread",
                           "by_last_thread", "by_exit_handler"}) {
    EXPECT_EQ(run_directly(name).status, 66) << name;
    EXPECT_EQ(scenario("queues", name).status, 66) << name;
  }
}

TEST(MluExit, AFailuresOwnStatusStaysAndChildrenKeepTheirs) {
  EXPECT_EQ(run_directly("with_own_status").status, 3);
  const Output parent = run_directly("children_after_error");
  EXPECT_EQ(parent.out, "passed\n");
  EXPECT_EQ(parent.status, 66);
}

}  // namespace
}  // namespace presil::test
