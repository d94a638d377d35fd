// presil run and presil boards: statuses, messages and board files.
#include <csignal>

#include "testbench/board/run_case.h"

namespace presil::test {
namespace {
namespace fs = std::filesystem;

std::string edited_board(const std::string& from, const std::string& to) {
  std::string text = presil({"boards", "v1"}).out;
  const std::size_t at = text.find(from);
  EXPECT_NE(at, std::string::npos) << from;
  return text.replace(at, from.size(), to);
}

void expect_refusal(const Output& output, const std::string& message) {
  EXPECT_EQ(output.status, 125) << output;
  EXPECT_THAT(output.err, HasSubstr(message));
}

TEST(RunCommand, LeavesTheProgramItsArgumentsStreamsAndStatus) {
  const Output output =
      capture({.argv = {built("bin/presil"), "run", "--board", "v1", "sh", "-c",
                        R"(cat; printf '<%s>' "$@"; exit 3)", "sh", "[a,b]", "", "--", "--board"}},
              "input ");
  EXPECT_EQ(output.out, "input <[a,b]><><--><--board>");
  EXPECT_EQ(output.err, "");
  EXPECT_EQ(output.status, 3);
}

TEST(RunCommand, TheProgramsOwnFailureOutranksAFinding) {
  const auto result =
      run({"--board", "v1"}, {"sh", "-c", R"("$0" no_flush; exit 7)", built("tests/driver_cases")});
  EXPECT_EQ(result.status, 7);
  EXPECT_THAT(result.kinds(), ElementsAre("missing-flush"));
}

TEST(RunCommand, AWrapperScriptMayChangeFolderAndEnvironment) {
  const Scratch scratch;
  const std::string script = scratch.write("wrap.sh", R"(#!/bin/sh
cd / && [ -c /dev/fpgadrv0 ] && LD_PRELOAD=libm.so.6 "$1" one_add && exec env -i "$1" one_add
)");
  fs::permissions(script, fs::perms::owner_all);
  const auto result = run({"--board", "v2"}, {script, built("tests/driver_cases")});
  EXPECT_TRUE(clean(result));
  EXPECT_EQ(result.operations.at("ew_add").at("count"), 2);
}

TEST(RunCommand, AFinalFindingEndsAWrapperScriptToo) {
  const auto result = run({"--board", "v1"}, {"sh", "-c", R"("$0" other_engine 0x600; sleep 3600)",
                                              built("tests/driver_cases")});
  EXPECT_EQ(result.status, 66);
}

TEST(RunCommand, PassesSignalsOnAndStillWritesTheReport) {
  const auto result = run(
      {"--board", "v1"},
      {"sh", "-c", R"("$0" one_add; kill $PPID; exec sleep 3600)", built("tests/driver_cases")});
  EXPECT_EQ(result.status, 128 + SIGTERM);
  EXPECT_EQ(result.operations.at("ew_add").at("count"), 1);
}

TEST(RunCommand, TwoRunsGiveTheSameReport) {
  const auto first = run({"--board", "v1"}, {built("examples/residual_add"), "3"});
  EXPECT_THAT(first.out, HasSubstr(" 0 wrong"));
  EXPECT_EQ(first.board, "v1");
  // Both inputs share one read channel of 8 elements a cycle.
  EXPECT_NEAR(first.operations.at("ew_add").at("cycles"), 3 * 2 * 802'816 / 8.0, 1000);
  EXPECT_EQ(first.report, run({"--board", "v1"}, {built("examples/residual_add"), "3"}).report);
}

TEST(RunCommand, SaysWhatToDoAboutBadInput) {
  const std::string program = built("tests/driver_cases");
  expect_refusal(presil({"run", "--board", "v2-int9", "true"}), "did you mean 'v2-int8'?");
  expect_refusal(presil({"run", "--board", "gone.toml", "true"}), "`presil boards` lists them");
  expect_refusal(presil({"run", "--board", "/", "true"}), "Is a directory");
  expect_refusal(presil({"run", "--board", "/dev/zero", "true"}), "larger than the limit");
  expect_refusal(presil({"run", "--", program, "one_add"}), "--board v1, v2, v2-int8 or kd");
  expect_refusal(presil({"run", "--board", "v1"}), "name a program");
  expect_refusal(presil({"run", "--bored", "v1", "--", "true"}), "no option --bored");
  expect_refusal(presil({"run", "--check", "maybe", "true"}), "maybe");
  expect_refusal(presil({"run", "no-such-program"}), "not in PATH");
  expect_refusal(presil({"run", "--report", "/no/such/r.json", "true"}), "cannot write /no/such");
  expect_refusal(presil({"run", "--report", "/dev/full", "true"}), "No space left");
  expect_refusal(presil({"run", built("tests/driver_cases_static")}), "Link it without -static");
  expect_refusal(presil({"rnu"}), "did you mean 'run'?");
  expect_refusal(presil({"run", "--borad", "v1", "true"}), "did you mean '--board'?");
  expect_refusal(presil({"regress", "s.toml", "--updat"}), "did you mean '--update'?");
  expect_refusal(presil({"regress", "s.toml", "--seed", "3"}), "the suite's file sets the seed");
  expect_refusal(presil({"rtl", "biuld", "x"}), "did you mean 'build'?");
  expect_refusal(presil({"rtl", "build", "x", "-o", "y", "--quik"}), "did you mean '--quick'?");
  expect_refusal(presil({"run", "--board", "--", "true"}), "presil: --board needs a value");
  expect_refusal(presil({"run", "--time-limit", "5s", "true"}), "0.001 to 1000000\n");
  expect_refusal(presil({"--board", "v1", "run"}), "comes before its options");
}

TEST(RunCommand, NamesWhatIsWrongWithAScript) {
  const Scratch scratch;
  expect_refusal(presil({"run", scratch.write("a", "#!/bin/sh\r\n")}), "Windows line ends");
  expect_refusal(presil({"run", scratch.write("b", "#! /no/sh -e\n")}), "'/no/sh' is missing");
}

TEST(RunCommand, AnOutputNeverReplacesAnotherFileOfTheRun) {
  const Scratch scratch;
  const std::string board = scratch.write("b.toml", presil({"boards", "v1"}).out);
  expect_refusal(presil({"run", "--board", board, "--report", scratch.path("./b.toml"), "true"}),
                 "already a file of this run");
  expect_refusal(presil({"run", "--log", scratch.path("x"), "--report", scratch.path("x"), "true"}),
                 "already a file of this run");
  EXPECT_EQ(presil({"boards", board}).status, 0);
  EXPECT_THAT(presil({"run", "--report", "/dev/stdout", "echo", "first"}).out,
              testing::StartsWith("first\n{\"format\":1"));
}

TEST(RunCommand, NamesAStaticDriverBehindAWrapper) {
  EXPECT_THAT(
      run({"--board", "v1"}, {"sh", "-c", R"("$0")", built("tests/driver_cases_static")}).err,
      HasSubstr("is statically linked"));
}

TEST(RunCommand, NamesTheRightBoardForADriver) {
  EXPECT_THAT(run({"--board", "kd"}, {built("examples/residual_add")}).err,
              HasSubstr("is this driver for --board v1"));
  EXPECT_THAT(run({"--board", "kd"}, {built("tests/driver_cases"), "every_open"}).err,
              HasSubstr("needs --board v1, v2 or v2-int8"));
}

TEST(BoardFiles, AreListed) {
  const std::string list = "\n" + presil({"boards"}).out;
  for (const char* name : {"\nv1 ", "\nv2 ", "\nv2-int8 ", "\nkd "})
    EXPECT_THAT(list, HasSubstr(name));
}

TEST(BoardFiles, ACopyCanBeChanged) {
  const Scratch scratch;
  const auto with = [&](const std::string& from, const std::string& to, const Words& program) {
    return run({"--board", scratch.write("my board.toml", edited_board(from, to))}, program);
  };
  const Words add{built("examples/residual_add"), "20"};
  const auto usual = static_cast<double>(run({"--board", "v1"}, add).simulated_ns);
  EXPECT_NEAR(with("clock_mhz = 200", "clock_mhz = 100", add).simulated_ns / usual, 2, 0.1);
  EXPECT_NEAR(with("width_bits = 128", "width_bits = 64", add).simulated_ns / usual, 2, 0.1);
  EXPECT_TRUE(clean(with("size_mib = 512", "size_mib = 4",
                         {built("tests/driver_cases"), "memory_runs_out_and_comes_back"})));
}

TEST(BoardFiles, ReadTheSameAsWindowsSavesThem) {
  std::string text = "\xEF\xBB\xBF";
  for (const char c : presil({"boards", "v1"}).out) text += c == '\n' ? "\r\n" : std::string(1, c);
  const Scratch scratch;
  EXPECT_EQ(run_case(scratch.write("v1.toml", text), {"one_add"}).report,
            run_case("v1", {"one_add"}).report);
}

TEST(BoardFiles, AMistakeIsNamedWithItsLine) {
  const Scratch scratch;
  const auto expect = [&](const std::string& from, const std::string& to,
                          const std::string& message) {
    const std::string text = edited_board(from, to);
    const auto line = 1 + std::count(text.data(), text.data() + text.find(to), '\n');
    const Output output = presil({"run", "--board", scratch.write("b.toml", text), "true"});
    expect_refusal(output, message);
    EXPECT_THAT(output.err, HasSubstr("b.toml:" + std::to_string(line) + ":"));
  };
  expect("size_mib", "size_mb", "did you mean 'memory.size_mib'?");
  expect("latency_cycles", "latency", "did you mean 'memory.latency_cycles'?");
  expect("size_mib = 512", "size_mib = -1", "must be a whole number");
  expect("size_mib = 512", "size_mib = \"512\"", "without quotes");
  expect("size_mib = 512", "size_mib = 512 MiB", "not valid TOML");
  expect("width_bits = 128", "width_bits = 100", "power of two");
  expect("clock_mhz = 200", "clock_mhz = nan", "must be a number");
  expect("\"fpga\"", "\"fgpa\"", "fpga");
  expect_refusal(presil({"boards", scratch.write("b.toml", edited_board("size_mib", "#"))}),
                 "'memory.size_mib' is missing");
  expect_refusal(presil({"boards", scratch.write("b.toml", "")}), "'family' is missing");
}

}  // namespace
}  // namespace presil::test
