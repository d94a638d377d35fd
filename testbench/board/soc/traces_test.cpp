// Recordings, timelines, waves, faults and suites, on boards of the family "soc".
#include "testbench/board/soc/summer_board.h"
#include "traces/waves/reader.h"

namespace presil::test {
namespace {

using testing::Contains;
using testing::ContainsRegex;
using testing::Not;
using SocRecording = SummerBoard;
using SocTraces = SummerBoard;
using SocFaults = SummerBoard;
using SocSuite = SummerBoard;

const Words on_rtl{"--engine", "rtl"};

testing::AssertionResult replays(const Words& options) {
  const Output output = presil(Words{"replay", "run.rec"} + options);
  if (output.status == 0 && output.err.find("each answer is as recorded") != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << output;
}

TEST_F(SocRecording, ReplaysCycleForCycleOnTheSameEngine) {
  for (const Words& engine : {on_rtl, on_rtl + Words{"--stalls", "40"}, Words()}) {
    for (const std::string& driver : driver_styles) {
      ASSERT_TRUE(is_right(drive(driver, engine + Words{"--record", "run.rec"})));
      EXPECT_TRUE(replays(engine + Words{"--record", "again.rec"})) << driver;
      const Output diff = presil({"diff", "run.rec", "again.rec"});
      EXPECT_EQ(diff.status, 0) << driver << diff;
    }
  }
}

TEST_F(SocRecording, OfAModelReplaysOnRtl) {
  for (const std::string& model : model_styles) {
    use_model(model);
    for (const std::string& driver : driver_styles) {
      plant(Bug::none);
      ASSERT_TRUE(is_right(drive(driver, {"--record", "run.rec"})));
      EXPECT_TRUE(replays(on_rtl)) << model << " under " << driver;
      plant(Bug::never_settles);
      EXPECT_TRUE(replays({"--engine", "lockstep", "--stalls", "50"}))
          << model << " under " << driver;
    }
  }
}

TEST_F(SocRecording, OfRtlReplaysOnEachModel) {
  for (const std::string& driver : driver_styles) {
    ASSERT_TRUE(is_right(drive(driver, on_rtl + Words{"--record", "run.rec"})));
    for (const std::string& model : model_styles) {
      use_model(model);
      EXPECT_TRUE(replays({})) << model << " under " << driver;
    }
  }
}

TEST_F(SocRecording, FindsEachBug) {
  const std::vector<std::pair<Bug, std::string>> bugs{
      {Bug::wrong_word,
       "writes 0x0000010a to byte [0-9]+ of udmabuf0, where the recording has 0x0+a;"},
      {Bug::skips_last_word,
       "does not write byte [0-9]+ of udmabuf0, where the recording has 0x0+334"},
      {Bug::writes_one_more, "where the recording writes nothing"},
      {Bug::wrong_sum, "summer.0x18 gives 0x335, where the recording has 0x334"},
      {Bug::wrong_once, "writes 0x0000010e"},
      {Bug::wrong_read_back, "summer.0xc gives 0x29, where the recording has 0x28"}};
  for (const Words& engine : {on_rtl, Words()}) {
    for (const std::string& driver : driver_styles) {
      plant(Bug::none);
      ASSERT_TRUE(is_right(drive(driver, engine + Words{"--record", "run.rec"})));
      for (const auto& [bug, message] : bugs) {
        plant(bug);
        const Output output = presil({"replay", "run.rec", "--engine", "rtl"});
        EXPECT_EQ(output.status, 66) << driver;
        EXPECT_THAT(output.err, ContainsRegex(message)) << driver;
      }
    }
  }
}

TEST_F(SocRecording, FindsAnInterruptThatIsEarlyOrAbsent) {
  ASSERT_TRUE(is_right(drive("interrupt", {"--record", "run.rec"})));
  plant(Bug::early_interrupt);
  EXPECT_THAT(presil(Words{"replay", "run.rec"} + on_rtl).err, HasSubstr("when it interrupts"));
  plant(Bug::no_interrupt);
  EXPECT_THAT(presil(Words{"replay", "run.rec"} + on_rtl).err,
              HasSubstr("summer does not raise its interrupt"));
}

TEST_F(SocRecording, FindsAnInterruptThatWasNotRecorded) {
  ASSERT_TRUE(is_right(drive("poll_and_clear", on_rtl + Words{"--record", "run.rec"})));
  plant(Bug::ignores_enable);
  EXPECT_THAT(presil({"replay", "run.rec", "--engine", "rtl", "--record", "other.rec"}).err,
              HasSubstr("summer raises its interrupt, and the recording does not"));
  EXPECT_THAT(presil({"diff", "run.rec", "other.rec"}).out, HasSubstr("0 interrupts against 1"));
}

TEST_F(SocRecording, DoesNotReadAFifoAgainUntilItAgrees) {
  for (const std::string driver : {"drain", "poll", "sleep"}) {
    plant(Bug::none);
    ASSERT_TRUE(is_right(drive(driver, {"--record", "run.rec"})));
    plant(Bug::repeats_sum);
    EXPECT_THAT(
        presil(Words{"replay", "run.rec"} + on_rtl).err,
        ContainsRegex("error: [^\n]*summer.0x18 gives 0x35c, where the recording has 0x384"))
        << driver;
  }
}

TEST_F(SocRecording, HasTheStoresOfAnUncachedProcessAfterACachedOne) {
  const Words script{"sh", "-c", "$0 interrupt > /dev/null; $0 uncached",
                     built("tests/summer_driver")};
  ASSERT_TRUE(is_right(run_on_soc(script, {"--record", "run.rec"}, "board.toml")));
  EXPECT_TRUE(replays(on_rtl));
  const std::string log = presil({"log", "run.rec", "--ops", "7"}).out;
  EXPECT_LT(log.find("the CPU has changed"), log.find("write summer+0x0")) << log;
}

TEST_F(SocRecording, FindsItsBoardFromItsOwnFolder) {
  std::filesystem::create_directories("old/runs");
  std::filesystem::copy_file("board.toml", "old/board.toml");
  ASSERT_TRUE(is_right(run_on_soc({built("tests/summer_driver"), "poll"},
                                  {"--record", "old/runs/run.rec"}, "old/board.toml")));
  std::filesystem::rename("old", "new");
  EXPECT_EQ(presil({"replay", "new/runs/run.rec"}).status, 0);
  std::filesystem::rename("new/runs/run.rec", "run.rec");
  EXPECT_THAT(presil({"replay", "run.rec"}).err, HasSubstr("name one with --board"));
  EXPECT_TRUE(replays({"--board", "board.toml"}));
  EXPECT_THAT(presil({"replay", "run.rec", "--board", soc_board()}).err,
              HasSubstr("has the device summer, which board bench does not have"));
  EXPECT_THAT(presil({"replay", "run.rec", "--board", "board.toml", "--ops", "..2"}).err,
              HasSubstr("replayed 2 operations"));
}

TEST_F(SocRecording, OfFormatOneStillReplays) {
  const std::string stored = source("traces/golden/summer.format-1.rec");
  const Output output = presil({"replay", stored, "--board", "board.toml", "--engine", "lockstep"});
  EXPECT_THAT(output.err,
              HasSubstr("replayed 7 operations on lockstep: each answer is as recorded"));
}

TEST_F(SocRecording, LogAndDiffNameWhatHappened) {
  ASSERT_TRUE(is_right(drive("interrupt", {"--record", "good.rec"})));
  const std::string log = presil({"log", "good.rec", "--ops", "1"}).out;
  EXPECT_THAT(log, HasSubstr("write summer+0xc = 0x28\n"));
  EXPECT_THAT(log, HasSubstr("summer has written 160 bytes at 0x10001000: 01 00 00 00 03 00"));
  EXPECT_THAT(log, HasSubstr("the interrupt of summer rises"));

  const auto difference_with = [&](Bug bug, const Words& options) {
    plant(bug);
    drive("interrupt", on_rtl + Words{"--record", "other.rec"});
    return presil(Words{"diff", "good.rec", "other.rec"} + options).out;
  };
  EXPECT_THAT(difference_with(Bug::none, {}), HasSubstr("first difference, in timing"));
  EXPECT_EQ(difference_with(Bug::none, {"--ignore-time"}), "equal but for time: 7 operations\n");
  EXPECT_THAT(difference_with(Bug::wrong_once, {"--ignore-time"}),
              HasSubstr("in outputs, at operation 2: the byte at 0x1000300d is 0x00 against 0x01"));
  EXPECT_THAT(difference_with(Bug::wrong_sum, {"--ignore-time"}),
              HasSubstr("summer+0x18 last reads 0x334 against 0x335"));
}

TEST_F(SocTraces, TheTimelineHasOperationsBurstsAndInterrupts) {
  ASSERT_TRUE(is_right(drive("interrupt", on_rtl + Words{"--timeline", "run.json"})));
  const std::string query =
      R"([.traceEvents[] | select(.ph == "X")] | [(map(select(.args.operation)) | length),)"
      R"( (map(.args.bytes_written // 0) | add), (map(select(.name == "high")) | length)])";
  EXPECT_EQ(capture({{"jq", "-c", query, "run.json"}}).out, "[7,960,6]\n");
}

// The times at which the signal rises.
std::vector<std::uint64_t> rises_of(const std::string& file, const std::string& path) {
  waves::Reader reader(file);
  const auto variable = std::ranges::find(reader.header().variables, path,
                                          [&](const auto& it) { return reader.header().path(it); });
  if (variable == reader.header().variables.end()) throw std::runtime_error("no signal " + path);
  std::vector<std::uint64_t> times;
  for (bool was_high = false; reader.step();) {
    const bool is_high = reader.value(variable->signal) == "1";
    if (!std::exchange(was_high, is_high) && is_high) times.push_back(reader.time());
  }
  return times;
}

TEST_F(SocTraces, WavesHoldEachDeviceUnderItsName) {
  write_board(device("second", "0xA0010000"));
  drive("interrupt", on_rtl + Words{"--waves", "both.fst"});
  EXPECT_EQ(rises_of("both.fst", "summer.irq").size(), 6);
  EXPECT_THAT(rises_of("both.fst", "second.irq"), IsEmpty());
  EXPECT_THAT(read_file("both.gtkw"), HasSubstr("second.s_awvalid"));

  drive("interrupt", on_rtl + Words{"--waves", "one.vcd", "--waves-scope", "summer.irq"});
  EXPECT_EQ(rises_of("one.vcd", "summer.irq").size(), 6);
  EXPECT_THAT(read_file("one.vcd"), Not(HasSubstr("s_awvalid")));

  drive("interrupt", {"--waves", "model.fst"});
  EXPECT_EQ(rises_of("model.fst", "summer.irq").size(), 6);
}

TEST_F(SocTraces, WavesMayEndAtTheFirstError) {
  plant(Bug::writes_one_more);
  const test::Run run =
      drive("interrupt", {"--engine", "lockstep", "--waves", "last.fst", "--waves-last", "50"});
  std::smatch cycle;
  ASSERT_TRUE(std::regex_search(run.err, cycle, std::regex("in cycle (\\d+)"))) << run;
  const std::vector<std::uint64_t> edges = rises_of("last.fst", "summer.clk");
  EXPECT_EQ(edges.size(), 50);
  // At 100 MHz, and after 32 cycles of reset.
  EXPECT_EQ(edges.back(), (std::stoul(cycle[1]) + 33) * 10'000);
}

TEST_F(SocFaults, EachHasItsEffectOnAModelAndOnRtl) {
  for (const Words& engine : {on_rtl, Words()}) {
    const auto inject = [&](const std::string& fault, const std::string& driver = "interrupt") {
      return drive(driver, engine + Words{"--inject", fault});
    };
    const std::uint64_t usual_ns = drive("interrupt", engine).simulated_ns;
    const test::Run flipped = inject("bit-flip@2");
    EXPECT_EQ(flipped.out, "1 wrong\n");
    EXPECT_THAT(flipped.err, ContainsRegex("flipped bit . of byte 122(88|89|90|91) of udmabuf0"));
    EXPECT_EQ(inject("late-interrupt=500@3").simulated_ns, usual_ns + 500'000);
    // Forty reads and forty writes, each 100 cycles later.
    EXPECT_EQ(inject("slow-memory=100@2").simulated_ns, usual_ns + 80'000);
    EXPECT_NE(inject("bus-error@1").out, "0 wrong\n");
    EXPECT_THAT(inject("lost-interrupt@1").err, HasSubstr("an injected lost-interrupt took its"));
    EXPECT_EQ(inject("lost-interrupt@1", "sleep").out, "0 wrong\n");
    EXPECT_THAT(inject("failed-alloc@1").err, HasSubstr("start != MAP_FAILED"));
  }
  EXPECT_THAT(run_soc_case({"syncs_with_ioctls"}, {"--inject", "failed-ioctl@1"}).err,
              ContainsRegex("injected failed-ioctl at ioctl 1.*ioctl"));
}

TEST_F(SocSuite, HoldsProgramsAndRecordingsToTheirGoldens) {
  ASSERT_TRUE(is_right(drive("queued", {"--record", "run.rec"})));
  scratch.write("suite.toml",
                "engines = ['model', 'rtl']\nseeds = [1, 2]\nstalls = 20\n"
                "[[test]]\nname = 'driver'\nboards = 'board.toml'\nprogram = ['" +
                    built("tests/summer_driver") +
                    "', 'interrupt']\n"
                    "[[test]]\nname = 'replay'\nrecording = 'run.rec'\n");
  ASSERT_EQ(presil({"regress", "suite.toml", "--update"}).status, 0);
  EXPECT_THAT(presil({"regress", "suite.toml"}).out, HasSubstr("8 passed, 0 failed"));
  for (const Bug bug : {Bug::wrong_once, Bug::wrong_sum}) {
    plant(bug);
    const Output output = presil({"regress", "suite.toml"});
    EXPECT_THAT(output.out, HasSubstr("4 passed, 4 failed"));
    EXPECT_THAT(output.out, HasSubstr("operation 2 differs first, in data"));
    EXPECT_TRUE(std::filesystem::exists("presil-regress/tests/driver.board.rtl.1/waves.fst"));
    EXPECT_THAT(output.out, HasSubstr("against the model, operation 2"));
    EXPECT_THAT(presil({"regress", "suite.toml", "--update", "--only", "driver/board/rtl"}).out,
                HasSubstr("is not changed, since 2 tests failed"));
  }
}

TEST_F(SocSuite, RunsOnRtlWhereThereIsNoModel) {
  scratch.write("suite.toml", "[[test]]\nname = 'a'\nboards = '" + soc_board() + "'\nprogram = ['" +
                                  built("tests/soc_cases") + "', 'waits_with_read']\n");
  EXPECT_EQ(presil({"regress", "suite.toml", "--list"}).out, "a/board/rtl/1\n");
  EXPECT_EQ(presil({"regress", "suite.toml", "--update"}).status, 0);
}

}  // namespace
}  // namespace presil::test
