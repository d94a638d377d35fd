// `presil replay` and `presil random`.
#include <boost/json/parse.hpp>
#include <random>

#include "testbench/regress/fixture.h"
#include "traces/recording/reader.h"
#include "traces/recording/writer.h"

namespace presil::test {
namespace {

class Replay : public InScratch {
 protected:
  [[nodiscard]] boost::json::value report(const Words& arguments) const {
    must(arguments + Words{"--digests", "--report", "report.json"});
    return boost::json::parse(text_of("report.json"));
  }
};

TEST_F(Replay, ADriversRunOnTheModelIsATestOfEveryEngine) {
  for (const std::string board : {"v1", "v2", "v2-int8", "kd"}) {
    must({"run", "--board", board, "--record", "a.rec", "--report", "run.json", "--",
          built("examples/sines-" + board)});
    const boost::json::value run = boost::json::parse(text_of("run.json"));
    for (const char* engine : {"model", "rtl", "lockstep"}) {
      const boost::json::value replay = report({"replay", "a.rec", "--engine", engine});
      EXPECT_EQ(replay.at("operations"), run.at("operations"));
      EXPECT_EQ(replay.at("board"), run.at("board"));
    }
    EXPECT_THAT(must({"replay", "a.rec", "--engine", "rtl", "--stalls", "50"}).err,
                AllOf(HasSubstr("each answer is as recorded"), HasSubstr("cycles, against")));
  }
}

TEST_F(Replay, AWrongAnswerIsAMismatchThatDoesNotSpread) {
  must({"run", "--board", "v2", "--record", "a.rec", "--", driver, "random_correct_steps", "2"});
  const Words replay{"replay", "a.rec", "--engine", "rtl", "--rtl", faulty};
  must(replay);
  const Output wrong = cli(replay, 2);
  EXPECT_EQ(wrong.status, 66);
  EXPECT_THAT(wrong.err, AllOf(HasSubstr("mismatch: operation 5 ("), HasSubstr("element 0 of the"),
                               HasSubstr(": 1 gave another answer")));
}

TEST_F(Replay, ThreadsForksOverlapsAndFaultsReplay) {
  for (const Words& run :
       std::vector<Words>{{"--", driver, "threads"},
                          {"--", driver, "double_buffering"},
                          {"--", driver, "row_padding"},
                          {"--", driver, "fork_while_busy"},
                          {"--", driver, "exec_with_an_empty_environment"},
                          {"--", "sh", "-c", R"("$0" & "$0" & "$0"; wait)", sines},
                          {"--inject", "bus-error@2", "--inject", "slow-memory@1", "--", sines}}) {
    const Output first = cli(Words{"run", "--board", "v2", "--record", "a.rec"} + run);
    for (const char* engine : {"model", "rtl"}) {
      EXPECT_THAT(must({"replay", "a.rec", "--engine", engine}).err,
                  HasSubstr("cycles, as recorded"))
          << run.back() << first;
    }
  }
}

TEST_F(Replay, OneProcessOfSeveralReplaysAlone) {
  must({"run", "--board", "v2", "--record", "a.rec", "--", "sh", "-c", R"("$0"; "$1" one_add)",
        sines, driver});
  EXPECT_THAT(must({"replay", "a.rec"}).err, HasSubstr("replayed 4 operations"));
  EXPECT_THAT(must({"replay", "a.rec", "--process", "1"}).err +
                  must({"replay", "a.rec", "--process", "2"}).err,
              AllOf(HasSubstr("replayed 3 operations"), HasSubstr("replayed 1 operation")));
  EXPECT_THAT(cli({"replay", "a.rec", "--process", "3"}).err, HasSubstr("only 2 processes"));
}

// Some of these carry the scale on from an operation that is skipped.
TEST_F(Replay, AnOperationAloneGivesTheDigestsOfTheWholeRun) {
  const Words rtl{"--engine", "rtl", "--stalls", "20", "--seed", "5"};
  const boost::json::value whole =
      report(Words{"random", "--board", "v2", "--count", "24", "--record", "a.rec"} + rtl);
  const boost::json::array& marks = whole.at("digests").at("marks").as_array();
  ASSERT_EQ(marks.size(), 24);
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const boost::json::value alone =
        report(Words{"replay", "a.rec", "--ops", std::to_string(i + 1)} + rtl);
    EXPECT_EQ(alone.at("digests").at("marks"), boost::json::array{marks[i]}) << i;
  }
  EXPECT_EQ(report({"replay", "a.rec", "--ops", "3..9"}).at("engine"), "rtl");
  EXPECT_THAT(cli({"replay", "a.rec", "--ops", "25.."}).err, HasSubstr("it has 24 operations"));
  EXPECT_THAT(cli({"replay", "a.rec", "--ops", "9..3"}).err, HasSubstr("--ops takes"));
}

TEST_F(Replay, OnAnotherBoard) {
  must({"run", "--board", "v2", "--record", "a.rec", "--", sines});
  EXPECT_THAT(must({"replay", "a.rec", "--board", source("testbench/rtl/narrow.toml")}).err,
              HasSubstr("cycles, against"));
  EXPECT_EQ(cli({"replay", "a.rec", "--board", "v2-int8"}).status, 125);
  EXPECT_THAT(cli({"replay", "a.rec", "--board", "mlu370"}).err, HasSubstr("needs an FPGA board"));
}

TEST_F(Replay, RandomOperationsFindAFaultInLockstep) {
  const Words random{"random", "--board", "v2", "--rtl", faulty, "--count", "20"};
  must(random);
  EXPECT_THAT(cli(random, 1).err, HasSubstr("mismatch: operation 2 (ew_add"));
  EXPECT_EQ(cli({"random", "--board", "v2", "--count", "0"}).status, 125);
}

TEST_F(Replay, RandomOperationsStayInMemory) {
  must({"random", "--board", "v2", "--engine", "model", "--count", "5000", "--elements", "1100",
        "--record", "a.rec"});
  EXPECT_EQ(count_of("bus error", must({"log", "a.rec", "--brief"}).out), 0);
}

// Events that are dropped, repeated or changed, behind true checksums.
TEST_F(Replay, NoRecordingMakesItCrash) {
  must({"random", "--board", "v2", "--count", "6", "--elements", "99", "--record", "a.rec"});
  std::map<int, int> statuses;
  for (int seed = 0; seed < 80; ++seed) {
    std::mt19937_64 random(seed);
    const auto change = [&](event::Number& field) {
      if (random() % 60 == 0) field ^= 1ULL << random() % (random() % 4 == 0 ? 64 : 12);
    };
    recording::Reader reader(scratch.path("a.rec"));
    recording::Writer writer(scratch.path("b.rec"));
    for (event::Event event = reader.next(); !std::holds_alternative<event::End>(event);
         event = reader.next()) {
      if (auto* write = std::get_if<event::Write>(&event)) change(write->value);
      if (auto* write = std::get_if<event::Write>(&event)) change(write->offset);
      if (auto* start = std::get_if<event::Start>(&event)) {
        for (event::Number* field : {&start->number, &start->latency_cycles, &start->x.mapped,
                                     &start->output.mapped, &start->y.layout.address}) {
          change(*field);
        }
      }
      for (int times = random() % 150 == 0 ? int(random() % 3) : 1; times > 0; --times) {
        writer.take(event);
      }
    }
    writer.take(event::End{});
    const Output output = cli({"replay", "b.rec", "--engine", seed % 2 == 0 ? "model" : "lockstep",
                               "--ops", seed % 3 == 0 ? "3.." : "1.."});
    EXPECT_THAT(output.status, testing::AnyOf(0, 66, 125)) << seed << output;
    ++statuses[output.status];
  }
  EXPECT_EQ(statuses.size(), 3);
}

}  // namespace
}  // namespace presil::test
