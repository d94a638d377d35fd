// How findings name threads, and how leaks become findings.
#include <gmock/gmock.h>

#include "sim/session/collector.h"
#include "sim/session/finding_text.h"
#include "sim/session/leaks.h"
#include "util/codec/codec.h"

namespace presil::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::Not;

const Thread first{1, 1, "app", "app"};
const Thread worker{1, 2, "app", "worker"};

LocatedFinding race(const Thread& finder, const Thread& other) {
  return {.kind = Kind::thread_race,
          .message = "two writes",
          .others = {{.label = "the other was here", .thread = other}},
          .thread = finder};
}

TEST(FindingThreads, AreNamedAsFarAsTheyAreKnown) {
  EXPECT_EQ(name_of(worker), "thread 2 (worker) of process 1 (app)");
  EXPECT_EQ(name_of(first), "thread 1 of process 1 (app)");
  EXPECT_EQ(name_of(Thread{.process = 3}), "process 3");
  EXPECT_EQ(name_of(Thread{}), "");
}

TEST(FindingThreads, ArePrintedOnlyIfOneIsNotTheFirst) {
  EXPECT_EQ(text_of(race(first, first), false),
            "presil: error: thread-race: two writes\n"
            "  the other was here\n");
  EXPECT_EQ(text_of(race(first, worker), false),
            "presil: error: thread-race: two writes\n"
            "  in thread 1 of process 1 (app)\n"
            "  the other was here, in thread 2 (worker) of process 1 (app)\n");
  EXPECT_EQ(text_of(race(worker, {}), false),
            "presil: error: thread-race: two writes\n"
            "  in thread 2 (worker) of process 1 (app)\n"
            "  the other was here\n");
}

TEST(FindingThreads, AreInTheReportAndDoNotKeepFindingsApart) {
  SharedLog log;
  Collector collector(log);
  log.append(Record::Type::finding, codec::to_bytes(race(worker, {})));
  log.append(Record::Type::finding, codec::to_bytes(race(first, {})));
  collector.drain();
  EXPECT_THAT(collector.report("", "model"),
              AllOf(HasSubstr(R"("count":2)"), Not(HasSubstr(R"("thread":1)")),
                    HasSubstr(R"("stack":[]}],"process":1,"thread":2,"program":"app"})")));
}

TEST(Leaks, AreOneFindingEachAndGroupedByPlaceInTheOrderOfAllocation) {
  const auto says = [](const std::string& subject, const Stack& stack) {
    return AllOf(Field(&Finding::message, subject + " allocated here and never freed"),
                 Field(&Finding::stack, stack), Field(&Finding::fix, "free it"));
  };
  EXPECT_THAT(leak_findings({{"a", 10, {9}}, {"b", 20, {3}}, {"c", 40, {9}}}, "free it"),
              ElementsAre(says("2 buffers (50 bytes) were", {9}),
                          says("2 buffers (50 bytes) were", {9}), says("b was", {3})));
}

}  // namespace
}  // namespace presil::test
