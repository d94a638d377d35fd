// `presil regress`: suites, goldens and resuming.
#include "testbench/regress/suite_fixture.h"

namespace presil::test {
namespace {

using Suite = WithSuite;

const std::string small = "boards = 'v2'\n[[test]]\nname = 'r'\nrandom = 5\nseeds = '1..3'\n";

TEST_F(Suite, SpreadsEachTestOverItsMatrix) {
  scratch.write("my board.toml", must({"boards", "v1"}).out);
  scratch.write("s.toml",
                "\xEF\xBB\xBF"
                "boards = ['v2', 'my board.toml']\r\nengines = ['model', 'rtl']\r\n"
                "[[test]]\r\nname = 'a'\r\nrandom = 1\r\nengines = 'lockstep'\r\nseeds = [7, 9]\r\n"
                "[[test]]\r\nname = 'b'\r\nprogram = 'x'\r\nboards = 'own'\r\n");
  EXPECT_EQ(regress({"--list"}).out,
            "a/v2/lockstep/7\na/v2/lockstep/9\na/my board/lockstep/7\na/my board/lockstep/9\n"
            "b/own/model/1\nb/own/rtl/1\n");
  EXPECT_EQ(regress({"--list", "--only", "*/rtl", "--only", "a/v2/*/9"}).out,
            "a/v2/lockstep/9\nb/own/rtl/1\n");
}

TEST_F(Suite, ATypoGetsItsLineAndTheNearestKey) {
  const std::string test = "[[test]]\nname = 'a'\n";
  for (const auto& [suite, message] : std::vector<std::pair<std::string, std::string>>{
           {"bords = 'v2'\n" + test, "s.toml:1: unknown key 'bords'; did you mean 'boards'?"},
           {test + "progam = 'x'\n", "s.toml:3: unknown key 'progam'; did you mean 'program'?"},
           {"[[tests]]\nname = 'a'\n", "s.toml:1: unknown key 'tests'; did you mean 'test'?"},
           {"[test]\nname = 'a'\n", "s.toml:1: test must be written as [[test]]"},
           {small + "engines = [\n'lockstpe']", "did you mean 'lockstep'?"},
           {small + "boards = 'v2-int'", "s.toml:6: boards has 'v2-int'"},
           {small + "stalls = 91", "s.toml:6: stalls must be a whole number from 0 to 90"},
           {small + "stalls = [0, 30]",
            "s.toml:6: stalls must be a whole number from 0 to 90, and not a list"},
           {small + "program = 'x'", "s.toml:2: a test has one of the keys"},
           {small + "boards = '" + source("testbench/board/soc/designs/board.toml") + "'",
            "runs only on FPGA and MLU boards"},
           {small + small.substr(14), "s.toml:7: name gives the test r/v2/model/1 twice"},
           {"seeds = '1..99999999999'\n" + small, "s.toml:1: seeds has more than the limit"},
           {"seeds = '1-9'\n" + small, "s.toml:1: seeds as text takes"},
           {test + "random = 3", "s.toml:3: random needs boards"},
           {"[[test]]\nprogram = 'x'", "s.toml:1: the key 'name' is missing"},
           {small + "rtl = 'faulty.so'", "s.toml:6: rtl has no effect, since this test"},
           {"rtl = 'faulty.so'\n" + small, "s.toml:1: rtl has no effect, since every test"},
           {small + "options = '--check off'", "s.toml:6: options has a text for each word"},
           {small + "options = '--seed=3'", "s.toml:6: options cannot have --seed"},
           {"name = ", "s.toml:1: not valid TOML"},
           {"", "has no [[test]]"}}) {
    scratch.write("s.toml", suite);
    const Output output = regress();
    EXPECT_EQ(output.status, 125);
    EXPECT_THAT(output.err, HasSubstr(message));
  }
}

TEST_F(Suite, AMissingGoldenAndAnEmptySelectionFail) {
  scratch.write("s.toml", small);
  const Output output = regress();
  EXPECT_EQ(output.status, 1);
  EXPECT_THAT(output.out, HasSubstr("no golden: 3 tests"));
  EXPECT_FALSE(exists("s.golden.toml"));
  EXPECT_THAT(regress({"--only", "q"}).err, HasSubstr("selects no test"));
}

TEST_F(Suite, UpdateShowsWhatChangesAndKeepsTheRest) {
  write_with_goldens(small);
  EXPECT_EQ(regress().status, 0);
  EXPECT_EQ(xpath("concat(count(//testcase), ' ', count(//failure), ' ', //testsuite/@tests)"),
            "3 0 3");
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path("out/tests")));
  EXPECT_THAT(regress({"--update"}).out, HasSubstr("is unchanged"));

  scratch.write("s.toml", "boards = 'v2'\n[[test]]\nname = 'r'\nrandom = 6\nseeds = '2..4'\n");
  EXPECT_THAT(regress().out, AllOf(HasSubstr("the test has changed: 2 tests"),
                                   HasSubstr("is for 'random=5 elements=4096'")));
  EXPECT_THAT(
      regress({"--update", "--only", "r/v2/model/2"}).out,
      AllOf(HasSubstr("changed  r/v2/model/2: OTHER DATA; 6 operations, and the golden has 5"),
            HasSubstr("0 new, 1 changed (1 in data), 0 removed")));
  EXPECT_THAT(regress({"--update"}).out,
              AllOf(HasSubstr("new      r/v2/model/4"), HasSubstr("removed  r/v2/model/1"),
                    HasSubstr("1 new, 1 changed (1 in data), 1 removed")));
  EXPECT_EQ(regress().status, 0);
}

TEST_F(Suite, UpdateNeverStoresARunThatEndedBadly) {
  write_with_goldens("engines = 'rtl'\nrtl = 'faulty.so'\n" + small);
  const std::string before = text_of("s.golden.toml");
  EXPECT_EQ(regress({"--update"}, 5).status, 1);
  EXPECT_EQ(text_of("s.golden.toml"), before);
}

TEST_F(Suite, UpdateStoresNothingFromADesignThatFailsAnotherTest) {
  // Its fourth operation stops the design.
  scratch.write("s.toml", "engines = 'rtl'\nrtl = 'faulty.so'\n" + small +
                              "\n[[test]]\nname = 'short'\nrandom = 2\n");
  EXPECT_THAT(regress({"--update"}, 5).out, HasSubstr("1 passed, 3 failed"));
  EXPECT_FALSE(exists("s.golden.toml"));
}

TEST_F(Suite, PrintedOutputCanBeHeldToAGolden) {
  const std::string test =
      "[[test]]\nname = 'a'\nboards = 'v2'\n"
      "program = ['sh', '-c', './sines > /dev/null; cat words; date +%N >&2']\n";
  scratch.write("words", "one\ntwo \"\xFF\x01\n");
  write_with_goldens(test);
  scratch.write("s.toml", test + "compare_output = true");
  EXPECT_THAT(regress().out, HasSubstr("its golden has no printed output"));
  EXPECT_THAT(regress({"--update"}).out, HasSubstr("a/v2/model/1: its printed output"));
  EXPECT_EQ(regress().status, 0);
  scratch.write("words", "one\nthree\n");
  EXPECT_THAT(regress().out,
              HasSubstr("in line 2 of stdout.txt it prints 'three', and the golden has 'two"));
  const std::string long_start(20'000, 'x');
  scratch.write("words", long_start + "a");
  ASSERT_EQ(regress({"--update"}).status, 0);
  scratch.write("words", long_start + "b");
  EXPECT_THAT(regress().out, HasSubstr("the printed output differs: 1 test"));
}

TEST_F(Suite, StrictMakesAWarningFail) {
  const std::string test =
      "[[test]]\nname = 'a'\nboards = 'v2'\nprogram = ['sh', '-c', './sines; ./driver leaks']\n";
  write_with_goldens(test);
  EXPECT_EQ(regress().status, 0);
  EXPECT_THAT(regress({"--strict"}).out, AllOf(HasSubstr("\nleak at "), HasSubstr(" --strict\n")));
  scratch.write("s.toml", test + "strict = true");
  EXPECT_EQ(regress().status, 1);
  EXPECT_EQ(cli({"run", "--board", "v2", "--", driver, "leaks"}).status, 0);
  EXPECT_EQ(cli({"run", "--board", "v2", "--strict", "--", driver, "leaks"}).status, 66);
}

TEST_F(Suite, ARunInWhichNothingRanOnTheRtlSaysSo) {
  const std::string note = "nothing ran on the RTL";
  EXPECT_THAT(cli({"run", "--board", "v2", "--engine", "rtl", "--", "true"}).err, HasSubstr(note));
  EXPECT_THAT(cli({"run", "--board", "v2", "--engine", "rtl", "--", sines}).err,
              Not(HasSubstr(note)));
  scratch.write("scalar.mlu",
                "#include <bang.h>\n__mlu_entry__ void nothing() {}\n"
                "int main() { cnrtQueue_t queue; cnrtQueueCreate(&queue);\n"
                "  nothing<<<cnrtDim3_t{1, 1, 1}, cnrtFuncTypeBlock, queue>>>();\n"
                "  cnrtQueueSync(queue); cnrtQueueDestroy(queue); }\n");
  must({"cc", "scalar.mlu", "-o", "scalar"});
  EXPECT_THAT(cli({"run", "--engine", "lockstep", "--", "./scalar"}).err, HasSubstr(note));
  write_with_goldens("[[test]]\nname = 'a'\nengines = 'rtl'\nprogram = './scalar'");
  EXPECT_THAT(regress().out, HasSubstr(note + " in a/own/rtl/1"));
  EXPECT_THAT(regress({"--strict"}).out, HasSubstr(note + ": 1 test"));
}

TEST_F(Suite, AnEarlierRunsFailuresOutlastARunWithNoResult) {
  const std::string waves = "tests/r.v2.rtl.1/waves.fst";
  const std::string suite = "engines = 'rtl'\nrtl = 'faulty.so'\n" + small;
  write_with_goldens(suite);
  ASSERT_EQ(regress({}, 1).status, 1);
  const std::string page = text_of("out/report.html");
  EXPECT_EQ(regress({"--only", "none"}).status, 125);
  scratch.write("s.toml",
                "[[test]]\nname = 'a'\nboards = 'v2'\nprogram = ['sh', '-c', "
                "'read -r _ _ _ runner _ < /proc/$PPID/stat; kill $runner; sleep 600']");
  EXPECT_EQ(regress().status, 143);
  EXPECT_TRUE(exists("out/" + waves));
  EXPECT_EQ(text_of("out/previous-report.html"), page);

  scratch.write("s.toml", suite);
  EXPECT_EQ(regress({"--only", "r/v2/rtl/2"}).status, 0);
  EXPECT_TRUE(exists("out/previous/" + waves));
  EXPECT_EQ(text_of("out/previous/report.html"), page);
  EXPECT_EQ(regress().status, 0);
  EXPECT_FALSE(exists("out/previous"));
}

TEST_F(Suite, UpdateRefusesDataThatTheModelDoesNotGive) {
  scratch.write("s.toml", "engines = ['model', 'rtl']\n" + small);
  EXPECT_THAT(regress({"--update", "--rtl", "faulty.so"}, 2).out,
              AllOf(HasSubstr("data differ from the model's: 3 tests"),
                    HasSubstr("is not changed, since 3 tests failed")));
  EXPECT_FALSE(exists("s.golden.toml"));
  ASSERT_EQ(regress({"--update"}).status, 0);
  const std::string before = text_of("s.golden.toml");
  EXPECT_THAT(regress({"--update", "--rtl", "faulty.so", "--only", "*/rtl"}, 2).out,
              HasSubstr("data differ from the model's: 3 tests"));
  EXPECT_EQ(text_of("s.golden.toml"), before);
}

TEST_F(Suite, UpdateTellsOtherTimingFromOtherData) {
  write_with_goldens("engines = 'rtl'\nrtl = 'faulty.so'\n" + small);
  EXPECT_THAT(regress({"--update"}, 4).out,
              AllOf(HasSubstr("rtl/1: same data; "), HasSubstr("3 changed (0 in data)")));
  EXPECT_THAT(regress({}, 3).out, HasSubstr("presil's design does not give the golden"));
  EXPECT_THAT(regress({}, 2).out, AllOf(HasSubstr("operation 5 is the first whose data differ"),
                                        HasSubstr("waves of operation 5")));
  EXPECT_THAT(regress({"--update"}, 2).out,
              AllOf(HasSubstr("rtl/1: OTHER DATA; "), HasSubstr("3 changed (3 in data)")));
}

TEST_F(Suite, AFileThatIsNoDesignIsRefusedOnce) {
  scratch.write("s.toml", "engines = 'rtl'\nrtl = 'later.so'\n" + small);
  EXPECT_EQ(count_of("\n", regress({"--list"}).out), 3);
  for (const Words& options : {Words{}, Words{"--rtl", "s.toml"}, Words{"--rtl", "."}}) {
    const Output output = regress(options);
    EXPECT_EQ(output.status, 125);
    EXPECT_EQ(count_of("`presil rtl build` makes one", output.out + output.err), 1);
  }
}

TEST_F(Suite, UpdateOfASelectionDropsNothing) {
  write_with_goldens(small);
  scratch.write("s.toml", "boards = 'v2'\n[[test]]\nname = 'x'\nrandom = 1");
  EXPECT_THAT(regress({"--update", "--only", "x"}).out, HasSubstr("1 new, 0 changed, 0 removed"));
}

TEST_F(Suite, ARefusedSuiteLeavesNoEarlierReport) {
  write_with_goldens(small);
  ASSERT_TRUE(exists("out/junit.xml"));
  EXPECT_EQ(regress({"--only", "none"}).status, 125);
  EXPECT_FALSE(exists("out/junit.xml"));
}

TEST_F(Suite, ADamagedGoldenIsRefusedAndKept) {
  write_with_goldens(small);
  const std::string whole = text_of("s.golden.toml");
  for (const std::string& text :
       {whole.substr(0, whole.rfind("timing")), std::string("format = 2"), std::string()}) {
    scratch.write("s.golden.toml", text);
    const Output output = regress({"--update"});
    EXPECT_EQ(output.status, 125);
    EXPECT_THAT(output.err, HasSubstr("s.golden.toml"));
    EXPECT_EQ(text_of("s.golden.toml"), text);
  }
}

TEST_F(Suite, FullCoverageCanBeAskedFor) {
  write_with_goldens(small);
  scratch.write("s.toml", "full_coverage = true\n" + small);
  EXPECT_THAT(regress().out, HasSubstr("3 passed, 0 failed, and coverage is not full"));
  EXPECT_EQ(xpath("count(//failure)"), "1");
}

TEST_F(Suite, LeavesTheUsersFoldersAlone) {
  scratch.write("s.toml", small);
  std::filesystem::create_directories(scratch.path("out/tests"));
  scratch.write("out/tests/mine.cpp", "");
  EXPECT_THAT(regress().err, HasSubstr("is not from presil"));
  EXPECT_TRUE(exists("out/tests/mine.cpp"));
}

// The third test signals the runner, the first time that it runs.
TEST_F(Suite, AnInterruptedRunResumesOnlyWhenAsked) {
  scratch.write("test.sh",
                "echo $PRESIL_SEED >> ran\n"
                "if [ $PRESIL_SEED = 3 ] && [ -e signal ]; then\n"
                "  mv signal sent; read -r _ _ _ runner _ < /proc/$PPID/stat\n"
                "  kill -$(cat sent) $runner; [ $(cat sent) = KILL ] || sleep 600; exit\n"
                "fi\nexec ./sines\n");
  write_with_goldens(
      "[[test]]\nname = 'a'\nboards = 'v2'\nseeds = '1..4'\nprogram = ['sh', 'test.sh']");
  const auto seeds_run = [&](const std::string& signal, int status, const Words& options = {}) {
    scratch.write("ran", "");
    if (!signal.empty()) scratch.write("signal", signal);
    EXPECT_EQ(regress(Words{"-j", "1"} + options).status, status);
    return text_of("ran");
  };
  for (const auto& [signal, status] : {std::pair("TERM", 143), {"KILL", 137}}) {
    EXPECT_EQ(seeds_run(signal, status), "1\n2\n3\n");
    EXPECT_EQ(seeds_run("", 0, {"--resume"}), "3\n4\n");
    EXPECT_EQ(xpath("count(//testcase)"), "4");
  }
  EXPECT_EQ(seeds_run("TERM", 143), "1\n2\n3\n");
  EXPECT_EQ(seeds_run("", 0), "1\n2\n3\n4\n");
  EXPECT_THAT(regress({"--resume"}).out, HasSubstr("no run was cut off"));
  EXPECT_EQ(seeds_run("TERM", 143), "1\n2\n3\n");
  EXPECT_EQ(xpath("concat(count(//error), ' ', //testsuite/@errors, ' ', //testsuite/@failures)"),
            "2 2 0");
  EXPECT_THAT(regress({"--resume"}, 1).out, HasSubstr("resuming: 2 of 4"));
  EXPECT_EQ(seeds_run("TERM", 143), "1\n2\n3\n");
  scratch.write("test.sh", text_of("test.sh") + "# changed\n");
  EXPECT_EQ(seeds_run("", 0, {"--resume"}), "1\n2\n3\n4\n");
}

}  // namespace
}  // namespace presil::test
