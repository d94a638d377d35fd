// Runs in which several processes use the FPGA: on one board, and as presil 0.1.0 stored them.
#include <boost/json/parse.hpp>
#include <random>

#include "sim/board/trace/callers.h"
#include "testbench/regress/suite_fixture.h"
#include "traces/digests/digests_json.h"
#include "traces/digests/golden.h"
#include "traces/recording/reader.h"
#include "traces/recording/writer.h"

namespace presil::test {
namespace {

using event::Number;
using testing::ContainsRegex;

const event::Board board{.family = "fpga", .period = 5000};
const event::Write command{.effect = event::Write::Effect::command};

template <typename Visit>
void for_each_event(const std::string& path, Visit visit) {
  recording::Reader reader(path);
  for (bool ended = false; !ended;) {
    const event::Event& event = reader.next();
    ended = std::holds_alternative<event::End>(event);
    visit(event);
  }
}

void expect_same(const Digests& found, const Digests& expected) {
  EXPECT_EQ(found.operations, expected.operations);
  EXPECT_TRUE(found.whole == expected.whole);
  EXPECT_TRUE(found.marks == expected.marks);
}

class Processes : public WithSuite {
 protected:
  // Makes shared.rec from random operations, as if these processes had commanded them in turn.
  void record_turns(const std::vector<std::uint32_t>& turns) const {
    must({"random", "--board", "v2", "--engine", "model", "--count", std::to_string(turns.size()),
          "--record", "single.rec"});
    recording::Writer writer(scratch.path("shared.rec"));
    fpga::Callers callers;
    auto turn = turns.begin();
    bool turn_is_over = true;
    for_each_event(scratch.path("single.rec"), [&](const event::Event& event) {
      if (const auto* write = std::get_if<event::Write>(&event)) {
        if (turn_is_over) writer.take(callers.switch_to(*turn++, 0));
        turn_is_over = write->effect == event::Write::Effect::command;
        if (turn_is_over) callers.count_command();
      }
      writer.take(event);
    });
  }

  [[nodiscard]] Digests replayed(const Words& options) const {
    const Output output = must(Words{"replay", "--digests", "--report", "report.json"} + options);
    EXPECT_THAT(output.err, HasSubstr("each answer is as recorded"));
    return digests_from(boost::json::parse(text_of("report.json")).at("digests"));
  }

  [[nodiscard]] Output stored_suite(const std::string& test) const {
    return capture(
        {.argv = {built("bin/presil"), "regress", source("testbench/regress/suites/processes.toml"),
                  "--out", scratch.path("out"), "--only", test},
         .environment = {{"PATH", built("tests") + ":/bin:/usr/bin"}}});
  }

  const std::string old_recording = source("traces/golden/take-turns.format-1.rec");
};

TEST_F(Processes, AnOldRecordingWithABoardForEachReplaysToItsGolden) {
  const Output output = stored_suite("recorded");
  EXPECT_EQ(output.status, 0) << output;
  EXPECT_THAT(must({"replay", old_recording, "--process", "2..3"}).err,
              HasSubstr("replayed 4 operations"));
  EXPECT_THAT(must({"log", old_recording, "--brief"}).out,
              ContainsRegex("process 3: board v2[^\n]*\n[^\n]*start operation 2 [^\n]* 500 fp32"));
  EXPECT_EQ(must({"diff", old_recording, old_recording}).out, "equal: 11 operations\n");
}

TEST_F(Processes, AProgramOnTheSharedBoardGivesItsOldGolden) {
  const Output output = stored_suite("run");
  EXPECT_EQ(output.status, 0) << output;
}

TEST_F(Processes, AScaleThatAnotherProcessLeftChangesNoDigest) {
  const Output output = stored_suite("scale");
  EXPECT_EQ(output.status, 0) << output;
}

// The turns of programs/take_turns.c, which copies 100 floats more with each.
TEST_F(Processes, TheOldOperationsInOneStreamGiveTheOldGolden) {
  std::map<Number, std::pair<event::Start, event::Finish>> by_size;
  event::Start start;
  for_each_event(old_recording, [&](const event::Event& event) {
    if (const auto* it = std::get_if<event::Start>(&event)) {
      start.output = {.layout = it->output.layout};
    }
    if (const auto* it = std::get_if<event::Finish>(&event)) {
      by_size[start.output.layout.row_bytes] = {start, *it};
    }
  });
  Digester digester;
  digester.take(board);
  fpga::Callers callers;
  auto next = by_size.begin();
  const auto turn = [&](std::uint32_t process, std::uint32_t parent) {
    digester.take(callers.switch_to(process, parent));
    callers.count_command();
    auto [started, finished] = next->second;
    started.number = std::distance(by_size.begin(), ++next);
    for (const event::Event& event : {event::Event(command), {started}, {finished}}) {
      digester.take(event);
    }
  };
  constexpr std::uint32_t parent = 5, older = 6, younger = 7, executed = 9;
  turn(parent, 0);
  callers.forked(older, parent);
  turn(parent, 0);
  callers.forked(younger, parent);
  turn(parent, 0);
  turn(younger, parent);
  turn(older, parent);
  turn(parent, 0);
  turn(younger, parent);
  turn(older, parent);
  turn(executed, 0);
  turn(executed, 0);
  turn(parent, 0);
  const Goldens goldens = read_goldens(source("traces/golden/processes.toml"));
  EXPECT_FALSE(compare(goldens.at("run/v2/model/1"), digester.digests()));
  EXPECT_EQ(digester.digests().locate(5, 1), (Stretch{2, 4, 4}));
}

TEST_F(Processes, AnOperationBelongsToTheProcessThatCommandedIt) {
  const event::Finish first{.cycles = 10, .data = 1};
  const event::Finish second{.cycles = 20, .data = 2};
  Digester shared, apart;
  for (const event::Event& event : std::vector<event::Event>{
           board, command, event::Process{2, 1}, event::Start{.number = 1}, command, first,
           event::Process{1, 1}, event::Start{.number = 2}, second}) {
    shared.take(event);
  }
  for (const event::Event& event : std::vector<event::Event>{
           board, event::Start{.number = 1}, first, board, event::Start{.number = 1}, second}) {
    apart.take(event);
  }
  expect_same(shared.digests(), apart.digests());
}

TEST_F(Processes, ALongRunOfRandomTurnsHasTheMarksOfItsProcessesOneAfterAnother) {
  std::mt19937 random(1);
  Digester shared, apart;
  shared.take(board);
  fpga::Callers callers;
  std::map<Number, std::vector<Number>> numbers;  // of each process's operations
  std::uint32_t caller = 1;
  for (Number number = 1; number <= 20'000; ++number) {
    if (random() % (number < 10'000 ? 2 : 100) == 0) caller = 1 + random() % 3;
    const event::Process process = callers.switch_to(caller, 0);
    callers.count_command();
    numbers[process.number].push_back(number);
    for (const event::Event& event : std::vector<event::Event>{
             process, command, event::Start{.number = number}, event::Finish{.data = number}}) {
      shared.take(event);
    }
  }
  std::vector<std::pair<Number, Number>> in_order;
  for (const auto& [process, own] : numbers) {
    apart.take(board);
    for (std::size_t i = 0; i < own.size(); ++i) {
      apart.take(event::Start{.number = i + 1});
      apart.take(event::Finish{.data = own[i]});
      in_order.emplace_back(process, own[i]);
    }
  }
  const Digests digests = digests_from(boost::json::parse(to_json(shared.digests())));
  expect_same(digests, apart.digests());
  EXPECT_LT(digests.processes.size(), 2 * Digests::max_marks);
  for (const Number count : {digests.step(), 4 * digests.step()}) {
    for (Number index = 0; index < in_order.size(); index += count) {
      const auto [process, first] = in_order[index];
      Number last = std::min(index + count, in_order.size()) - 1;
      while (in_order[last].first != process) --last;
      const Stretch found = digests.locate(index, count).value_or(Stretch());
      ASSERT_EQ(std::tuple(found.process, found.first, found.last, found.operations()),
                std::tuple(process, first, in_order[last].second, last + 1 - index));
    }
  }
}

// Some of these operations carry the scale on from another process's.
TEST_F(Processes, AReplayOfOneProcessGivesItsMarksOfTheWholeRun) {
  record_turns({1, 2, 2, 1, 3, 2, 1, 1, 3, 2, 3, 1, 2, 3, 3, 2, 1, 2, 3, 1, 3, 1, 2, 3});
  for (const char* engine : {"model", "lockstep"}) {
    const Digests whole = replayed({"shared.rec", "--engine", engine, "--record", "again.rec"});
    ASSERT_EQ(whole.marks.size(), 24);
    EXPECT_EQ(must({"diff", "shared.rec", "again.rec"}).out, "equal: 24 operations\n");
    for (int process = 1; process <= 3; ++process) {
      const Digests own =
          replayed({"shared.rec", "--engine", engine, "--process", std::to_string(process)});
      const auto first = whole.marks.begin() + 8L * (process - 1);
      EXPECT_TRUE(own.marks == std::vector(first, first + 8)) << engine << process;
    }
    const Digests part =
        replayed({"shared.rec", "--engine", engine, "--process", "2", "--ops", "5..10"});
    EXPECT_TRUE(part.marks == std::vector({whole.marks[10], whole.marks[11]}));
  }
  EXPECT_THAT(cli({"replay", "shared.rec", "--process", "4"}).err, HasSubstr("only 3 processes"));
  EXPECT_THAT(cli({"replay", "shared.rec", "--process", "2", "--ops", "4"}).err,
              HasSubstr("none of --ops 4 of shared.rec is of --process 2"));
}

TEST_F(Processes, TheLogAndTheDiffNameThem) {
  record_turns({1, 2, 2, 1});
  const std::string log = must({"log", "shared.rec", "--brief"}).out;
  EXPECT_THAT(log, ContainsRegex("\nprocess 2:\n[^\n]*start operation 2 .*"
                                 "\nprocess 1:\n[^\n]*start operation 4 "));
  EXPECT_EQ(count_of("process", log), 3);
  EXPECT_EQ(count_of("process", must({"log", "shared.rec", "--ops", "3"}).out), 2);
  EXPECT_THAT(cli({"diff", "shared.rec", "single.rec"}).out,
              HasSubstr("at operation 2 of process 2: process 2 against process 1"));
}

TEST_F(Processes, AFailureNamesTheOperationByItsNumberOnTheBoard) {
  record_turns({1, 2, 1, 2, 1, 2});
  write_with_goldens("[[test]]\nname = 'a'\nrecording = 'shared.rec'\nengines = 'rtl'\n");
  Goldens goldens = read_goldens(scratch.path("s.golden.toml"));
  ++goldens.begin()->second.marks.at(4).data;
  write_goldens(scratch.path("s.golden.toml"), goldens);
  const Output output = regress();
  EXPECT_EQ(output.status, 1);
  EXPECT_THAT(output.out, AllOf(HasSubstr("operation 4 of process 2 differs first, in data"),
                                HasSubstr(" operation 4 ("), HasSubstr("replayed alone")));
}

}  // namespace
}  // namespace presil::test
