// `presil regress`: what it makes of each kind of failure.
#include <regex>

#include "testbench/regress/suite_fixture.h"

namespace presil::test {
namespace {

class Failure : public WithSuite {
 protected:
  // Of the random tests, operation 2 of seed 1 is the first add; of sines, operation 3.
  Output with_fault(int fault) const {  // NOLINT(modernize-use-nodiscard)
    write_with_goldens(
        "boards = 'v2'\nengines = 'rtl'\nrtl = 'faulty.so'\nstalls = 10\n"
        "[[test]]\nname = 'r'\nrandom = 9\nseeds = [1, 2]\n[[test]]\nname = 's'\nprogram = "
        "'./sines'\n");
    Output output = regress({}, fault);
    EXPECT_EQ(output.status, 1) << output;
    return output;
  }

  // The operations whose numbers the waves have.
  [[nodiscard]] std::string traced(const std::string& test) const {
    return in_scratch({"sh", "-c", R"(fst2vcd "$0" | awk '$5 == "operation" { id = $4 }
                                      NF == 2 && $2 == id && $1 !~ /^b0+$/ { sub(/^b0*/, ""); print $1 }')",
                       "out/tests/" + test + "/waves.fst"})
        .out;
  }

  // As the browser has built it.
  [[nodiscard]] std::string page() const {
    const Words browser{"chromium",
                        "--no-sandbox",  // which root and most containers cannot have
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--user-data-dir=" + scratch.path("browser"),
                        "--dump-dom"};
    const Output output = in_scratch(browser + Words{"file://" + scratch.path("out/report.html")});
    EXPECT_EQ(output.status, 0) << output;
    return output.out;
  }
};

TEST_F(Failure, WrongDataGetTheWavesOfTheFirstWrongOperation) {
  const Output output = with_fault(1);
  EXPECT_THAT(output.out, AllOf(HasSubstr("data differ: 3 tests"),
                                HasSubstr("operation 2 differs first, in data and pins"),
                                HasSubstr("against the model, operation 2 (ew_add"),
                                HasSubstr("waves of operation 2, replayed alone; reference.fst"),
                                HasSubstr("m_axi_wdata differs first")));
  EXPECT_THAT(text_of("out/tests/r.v2.rtl.1/waves.txt"), HasSubstr(" replay "));
  EXPECT_EQ(traced("r.v2.rtl.1"), "10\n");
  EXPECT_EQ(traced("s.v2.rtl.1"), "11\n");
  EXPECT_EQ(xpath("count(//failure[@type='data differ'])"), "3");

  const std::size_t start = output.out.find("repeat: ") + 8;
  const Words repeat{"sh", "-c", output.out.substr(start, output.out.find('\n', start) - start)};
  EXPECT_THAT(in_scratch(repeat, 1).out, HasSubstr("0 passed, 1 failed"));
  EXPECT_THAT(in_scratch(repeat, 0).out, HasSubstr("1 passed, 0 failed"));
  EXPECT_EQ(xpath("count(//testcase)"), "3");
}

TEST_F(Failure, LeftOverStateIsReplayedFromTheStart) {
  EXPECT_THAT(with_fault(2).out, AllOf(HasSubstr("waves of operation 5, replayed from the start"),
                                       HasSubstr("1 passed, 2 failed")));
  EXPECT_EQ(traced("r.v2.rtl.1"), "101\n");
}

TEST_F(Failure, APinThatDiffersIsDrawnBesideTheReferences) {
  EXPECT_THAT(with_fault(3).out,
              AllOf(HasSubstr("pins differ: 3 tests"), HasSubstr("operation 2 (ew_add"),
                    HasSubstr("m_axi_awid differs first"), HasSubstr("faulty.so (built 2")));
  const std::string html = page();
  EXPECT_EQ(count_of("<svg class=\"waves\"", html), 3);
  EXPECT_EQ(count_of("m_axi_awid differs first", html), 3);
  EXPECT_THAT(html, AllOf(HasSubstr("<g class=\"reference\">"), HasSubstr("bins were hit")));
}

TEST_F(Failure, CycleChangesAreListed) {
  EXPECT_THAT(with_fault(4).out,
              AllOf(HasSubstr("cycles differ: 3 tests"), HasSubstr("cycles: changed in 3 tests")));
  EXPECT_EQ(count_of("<td class=\"n bad\">+", text_of("out/report.html")), 3);
}

TEST_F(Failure, ADesignThatStopsLeavesWaves) {
  EXPECT_THAT(with_fault(5).out,
              AllOf(HasSubstr("protocol: 2 tests"), HasSubstr("planted <b>&</b>"),
                    Not(HasSubstr("from the reference design"))));
  EXPECT_EQ(traced("r.v2.rtl.1"), "100\n");
}

TEST_F(Failure, AHangIsReplayedOnTheSameBusAndDrawnWhereItBegan) {
  write_with_goldens(
      "[[test]]\nname = 'r'\nboards = 'v2'\nengines = 'rtl'\nrtl = 'faulty.so'\nrandom = 100");
  const int a_command_is_dropped = 121;
  EXPECT_THAT(regress({}, a_command_is_dropped).out, HasSubstr("the design last moved at"));
  EXPECT_THAT(text_of("out/tests/r.v2.rtl.1/waves.txt"), HasSubstr("--stalls 30"));
  EXPECT_THAT(text_of("out/report.html"),
              HasSubstr("marks the last new burst or write before the hang"));
}

// With a cycle more in each operation, the golden differs from the first on, before any finding.
TEST_F(Failure, HeadlineDrawingAndWavesAgree) {
  write_with_goldens(
      "[[test]]\nname = 'r'\nboards = 'v2'\nengines = 'lockstep'\nrtl = 'faulty.so'\nrandom = 9");
  const Output output = regress({}, 6);
  std::smatch headline;
  ASSERT_TRUE(std::regex_search(output.out, headline,
                                std::regex(R"(\n    operation 5 [^\n]* \((\d+) ns\))")))
      << output;
  EXPECT_EQ(traced("r.v2.lockstep.1"), "101\n");
  const std::string marker = headline.str(1) + "000";
  EXPECT_THAT(text_of("out/tests/r.v2.lockstep.1/waves.gtkw"), HasSubstr(" " + marker + "\n"));
  EXPECT_THAT(in_scratch({"fst2vcd", "out/tests/r.v2.lockstep.1/waves.fst"}).out,
              HasSubstr("\n#" + marker + "\n"));
  EXPECT_THAT(text_of("out/report.html"), HasSubstr("The line marks the mismatch finding"));
}

TEST_F(Failure, TheFirstInnerSignalThatDiffersIsNamedAndOpened) {
  std::smatch signal;
  const std::string summary = with_fault(1).out;
  ASSERT_TRUE(std::regex_search(
      summary, signal,
      std::regex(R"(within the design, (fpga_top\.u_output\.word_i) is the first)")))
      << summary;
  EXPECT_THAT(text_of("out/tests/r.v2.rtl.1/waves.gtkw"),
              HasSubstr("-First to differ\n@22\n" + signal.str(1)));
  EXPECT_THAT(text_of("out/report.html"), HasSubstr(">u_output.word_i</text>"));
}

TEST_F(Failure, OnlySoManyGetWaves) {
  with_fault(1);
  EXPECT_EQ(regress({"--waves-for", "1", "-j", "1"}, 1).status, 1);
  EXPECT_TRUE(exists("out/tests/r.v2.rtl.1/waves.fst"));
  EXPECT_FALSE(exists("out/tests/r.v2.rtl.2/waves.fst"));
}

TEST_F(Failure, ARecordingIsCheckedAgainstItsAnswers) {
  must({"run", "--board", "v2", "--record", "a.rec", "--", sines});
  write_with_goldens(
      "[[test]]\nname = 'a'\nrecording = 'a.rec'\nengines = 'rtl'\nrtl = 'faulty.so'");
  EXPECT_THAT(regress({}, 1).out, AllOf(HasSubstr("mismatch: 1 test"), HasSubstr("recording has")));
  EXPECT_EQ(traced("a.own.rtl.1"), "11\n");
}

TEST_F(Failure, AKernelTestIsRunAgain) {
  const std::string test =
      "[[test]]\nname = 'k'\nprogram = ['./kernels', 'waiting']\nboards = 'chip.toml'";
  std::string board = must({"boards", "mlu370"}).out;
  scratch.write("chip.toml", board);
  write_with_goldens(test);
  scratch.write("chip.toml", board.insert(board.find("barrier_cycles = ") + 17, "1"));
  EXPECT_THAT(regress().out, AllOf(HasSubstr("operation 2 differs first, in cycles"),
                                   HasSubstr("operation 2: take_turns"),
                                   HasSubstr("waves of operation 2, from a second run\n")));
  EXPECT_THAT(text_of("out/report.html"), HasSubstr("cluster0.core0.compute"));
}

TEST_F(Failure, EachBadEndingFailsEvenWithUpdate) {
  scratch.write("s.toml", R"(boards = 'v2'
    test = [{name = 'crash', program = ['sh', '-c', './sines; kill -SEGV $$']},
            {name = 'status', program = ['sh', '-c', './sines; exit 3']},
            {name = 'endless', program = ['sh', '-c', 'trap "" TERM; sleep 600'], time_limit = 0.3},
            {name = 'poll', program = ['./driver', 'wrong_interrupt']},
            {name = 'idle', program = 'true'},
            {name = 'absent', program = './none'},
            {name = 'option', program = './sines', options = '--chek'}])");
  const Output output = regress({"--update"});
  EXPECT_EQ(output.status, 1);
  EXPECT_FALSE(exists("s.golden.toml"));
  for (const char* part :
       {"signal 11 (Segmentation fault): 1 test", "exit status 3: 1 test", "time limit: 1 test",
        "\nhang at ", "no operation: 1 test", "presil could not run it: 2 tests", "no such file",
        "0 passed, 7 failed"}) {
    EXPECT_THAT(output.out, HasSubstr(part));
  }
  EXPECT_TRUE(exists("out/tests/crash.v2.model.1/waves.fst"));
}

TEST_F(Failure, UsersTextStaysText) {
  scratch.write("s.toml", R"toml([[test]]
    name = "-<img src=x onerror=alert(1)> & 'a' \"b\" $(touch hit) [*"
    boards = 'v2'
    program = ['sh', '-c', 'printf "</pre><script>x</script>]]>\1\377\357\277\277"; exit 1'])toml");
  const Output output = regress();
  EXPECT_EQ(xpath("string(//testcase/@name)"),
            R"(-<img src=x onerror=alert(1)> & 'a' "b" $(touch hit) [*/v2/model/1)");
  EXPECT_THAT(xpath("string(//system-out)"), HasSubstr("</pre><script>x</script>]]>"));
  EXPECT_THAT(page(), AllOf(HasSubstr("&lt;img src=x"), HasSubstr("&lt;script&gt;"),
                            Not(HasSubstr("<img")), Not(HasSubstr("<script"))));
  const std::size_t start = output.out.find("repeat: ") + 8;
  EXPECT_THAT(
      in_scratch({"sh", "-c", output.out.substr(start, output.out.find('\n', start) - start)}).out,
      HasSubstr("0 passed, 1 failed"));
  EXPECT_FALSE(exists("hit"));
}

}  // namespace
}  // namespace presil::test
