// Suppressions, the traffic log and gdb.
#include <fmt/core.h>

#include <regex>

#include "testbench/board/run_case.h"

namespace presil::test {
namespace {

Run suppressing(const std::string& rules, const Words& name) {
  const Scratch scratch;
  return run_case("v1", name, {"--suppress", scratch.write("known.supp", rules)});
}

TEST(Suppressions, AcceptAFindingByKindAndAnyFunctionOfItsStack) {
  for (const char* rules :
       {"missing-flush:no_flush_body", "*:Driver::start_bypass", "missing-flush:no_*",
        "missing-flush:no_flush_body()", "missing-flush:main.cpp:*", "missing-flush:start_bypass",
        "missing-flush:*", "\xEF\xBB\xBF# known\r\n\r\n missing-flush : main  # ours\r\n"}) {
    const auto run = suppressing(rules, {"no_flush"});
    EXPECT_TRUE(clean(run)) << rules;
    EXPECT_THAT(run.report, HasSubstr(R"("suppressed":[{"kind":"missing-flush")"));
  }
}

TEST(Suppressions, LeaveOtherFindingsAndFinalOnes) {
  const auto left = suppressing("leak:main\nmissing-flush:flush_body\n*:ain.cpp:*", {"no_flush"});
  EXPECT_EQ(left.status, 66);
  EXPECT_THAT(left.err, HasSubstr("known.supp:2: no missing-flush finding has 'flush_body'"));
  EXPECT_THAT(suppressing("*:*", {"other_engine", "0x600"}).kinds(), ElementsAre("unsupported"));
}

TEST(Suppressions, AMistakeIsNamedWithItsLine) {
  EXPECT_THAT(
      suppressing("\nmising-flush:main", {"one_add"}).err,
      HasSubstr("known.supp:2: there is no kind 'mising-flush'; did you mean 'missing-flush'?"));
  EXPECT_THAT(suppressing("leak main", {"one_add"}).err,
              HasSubstr("known.supp:1: expected KIND:FUNCTION"));
}

TEST(TrafficLog, DecodesEachAccessWithBuffersLinesAndTime) {
  const Scratch scratch;
  ASSERT_TRUE(clean(run_case("v1", {"one_add"}, {"--log", scratch.path("log")})));
  const std::string log = read_file(scratch.path("log"));
  for (const char* line :
       {R"(2\.000 us  mmap  buffer 1 \(128 bytes\) at 0x20000000  at driver\.h:\d+ < )",
        R"(us  flush buffer 2, 128 bytes  at )",
        R"(write EW_IMAGE1_BASE_ADDR \(0xF10\) .* <buffer 2>)",
        R"(write EW_IMAGE_PIXEL .*channels=64, width=1, height=1)",
        R"(start operation 1 \(ew_add\): x buffer 1, 128 bytes; y buffer 2)",
        R"(finish operation 1 \(ew_add\) after \d+ cycles)",
        R"(read  INTERRUPT .*add=1.* driver\.h:\d+)", R"(munmap buffer 3)"}) {
    EXPECT_TRUE(std::regex_search(log, std::regex(line, std::regex::icase))) << line << "\n" << log;
  }
}

TEST(TrafficLog, ShowsKdsIoctlsAndChangesNoResult) {
  const auto logged = run_case("kd", {"one_add"}, {"--log", "-"});
  EXPECT_THAT(logged.err, HasSubstr("ioctl EW const0=0x3c00 const1=0x3c00 relu=0 c=64 h=1 w=1"));
  EXPECT_EQ(logged.report, run_case("kd", {"one_add"}).report);
}

TEST(TrafficLog, FoldsAnEndlessPollAndReportsAFullDisk) {
  const auto hung = run_case("v1", {"nothing_started"}, {"--log", "-"});
  EXPECT_THAT(hung.err, HasSubstr("and so on until it changes"));
  EXPECT_LT(std::ranges::count(hung.err, '\n'), 30);
  const auto full = run_case("v1", {"one_add"}, {"--log", "/dev/full"});
  EXPECT_EQ(full.status, 125);
  EXPECT_THAT(full.err, HasSubstr("cannot write the log: No space left"));
}

std::string in_gdb(const Words& program, const std::string& commands) {
  Command command{.argv = {built("bin/presil"), "run", "--board", "v1", "--gdb", "--"}};
  command.argv.insert(command.argv.end(), program.begin(), program.end());
  const Output output = capture(command, commands);
  return output.out + output.err;
}

const char* const where = "python print('[', gdb.selected_frame().find_sal().line, ']')\n";

std::string at(std::size_t line) { return fmt::format("[ {} ]", line); }

std::size_t line_of(const std::string& file, const std::string& mark) {
  const std::string text = read_file(source("testbench/board/programs/" + file));
  return 1 + std::count(text.data(), text.data() + text.find(mark), '\n');
}

TEST(Gdb, DoesNotSeeTraps) {
  const std::string text =
      in_gdb({built("tests/driver_cases"), "partial_flushes_and_invalidates"}, "run\n");
  EXPECT_THAT(text, HasSubstr("exited normally"));
  EXPECT_THAT(text, Not(HasSubstr("SIGSEGV")));
}

TEST(Gdb, StopsAtARealCrash) {
  const std::string text =
      in_gdb({built("tests/driver_cases"), "null_pointer"}, std::string("run\n") + where);
  EXPECT_THAT(text, HasSubstr("SIGSEGV"));
  EXPECT_THAT(text, HasSubstr(at(line_of("processes.cpp", "*nowhere = 1"))));
}

TEST(Gdb, StopsAtTheGuiltyLineAndGoesOn) {
  for (const auto& [name, mark] : {std::pair{"unknown_register", "driver[0x100]"},
                                   {"wrong_buffer_invalidated", "[9] + 0"},
                                   {"save_without_invalidate", "std::fwrite"}}) {
    const std::string text =
        in_gdb({built("tests/driver_cases"), name}, fmt::format("run\n{}continue\n", where));
    EXPECT_THAT(text, HasSubstr(at(line_of("bugs.cpp", mark))));
    EXPECT_THAT(text, HasSubstr("exited normally"));
  }
}

TEST(Gdb, StopsAtAFinalFindingBeforeTheRunEnds) {
  const std::string text = in_gdb({built("tests/driver_cases"), "other_engine", "0x600"},
                                  fmt::format("run\n{}continue\n", where));
  EXPECT_THAT(text, HasSubstr(at(line_of("polls.cpp", "driver[number] = 4"))));
  EXPECT_THAT(text, HasSubstr("exited with code 0102"));
}

TEST(Gdb, EachRunGetsANewBoard) {
  const std::string text =
      in_gdb({built("tests/driver_cases"), "set_register", "0x418", "5"},
             "run\nrun other_engine 0x600\ncontinue\nrun print_register 0x418\n");
  EXPECT_THAT(text, HasSubstr("exited with code 0102"));
  EXPECT_THAT(text, testing::ContainsRegex("[ \n]0\ndone"));
}

TEST(Gdb, StepsOverRegisterAccesses) {
  const std::size_t first = line_of("stepped.cpp", "// first");
  const std::string text =
      in_gdb({built("tests/driver_stepped")},
             fmt::format(
                 "break stepped.cpp:{1}\nrun\nnext\n{0}next\n{0}step\n{0}print doubled\ncontinue\n",
                 where, first));
  for (const std::size_t step : {1, 2, 3}) EXPECT_THAT(text, HasSubstr(at(first + step)));
  EXPECT_THAT(text, HasSubstr("$1 = 32"));
  EXPECT_THAT(text, HasSubstr("got 32"));
}

TEST(Gdb, FinishesFromABreakpointOnAnAccess) {
  const std::string text = in_gdb({built("examples/bare_bypass")},
                                  "tbreak bare_driver.h:74\nrun\nfinish\nbacktrace\ncontinue\n");
  EXPECT_THAT(text, Not(HasSubstr("on_fault")));
  EXPECT_THAT(text, HasSubstr("exited normally"));
}

TEST(Gdb, TakesABreakpointOnEveryInstruction) {
  const std::string text =
      in_gdb({built("tests/driver_stepped")},
             fmt::format("tbreak stepped.cpp:{}\nrun\n"
                         "python frame = gdb.selected_frame()\n"
                         "python [gdb.Breakpoint('*%d' % i['addr']) for i in "
                         "frame.architecture().disassemble(frame.pc(), count=12)[1:]]\n"
                         "python [gdb.execute('continue') for i in range(12)]\n",
                         line_of("stepped.cpp", "// first")));
  EXPECT_THAT(text, HasSubstr("Breakpoint 13,"));
  EXPECT_THAT(text, HasSubstr("got 32"));
  EXPECT_THAT(text, HasSubstr("exited normally"));
}

}  // namespace
}  // namespace presil::test
