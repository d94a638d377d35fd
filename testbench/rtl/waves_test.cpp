// presil run --waves, on RTL. GTKWave's own fst2vcd shows that a file opens there.
#include <gmock/gmock.h>

#include <csignal>
#include <map>
#include <set>

#include "testbench/support/run.h"
#include "traces/waves/reader.h"

namespace presil::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Strings = std::vector<std::string>;
using Values = std::map<std::string, std::string>;

// The values just before each rising edge, by its time, of those signals that `pattern` selects.
std::map<std::uint64_t, Values> cycles_in(const std::string& file, const Strings& patterns) {
  waves::Reader reader(file);
  std::map<std::string, waves::Signal> signals;
  for (const waves::Variable& variable : reader.header().variables) {
    const std::string path = reader.header().path(variable);
    const auto selects = [&](const std::string& pattern) { return waves::selects(pattern, path); };
    if (path == "fpga_top.clk_i" || std::ranges::any_of(patterns, selects)) {
      signals[path] = variable.signal;
    }
  }
  std::map<std::uint64_t, Values> cycles;
  for (Values before; reader.step();) {
    const bool rose =
        before["fpga_top.clk_i"] == "0" && reader.value(signals["fpga_top.clk_i"]) == "1";
    if (rose) cycles[reader.time()] = before;
    for (const auto& [path, signal] : signals) before[path] = reader.value(signal);
  }
  return cycles;
}

std::set<std::uint64_t> operations_in(const std::string& file) {
  std::set<std::uint64_t> numbers;
  for (const auto& [time, values] : cycles_in(file, {"presil"})) {
    numbers.insert(std::stoull(values.at("presil.operation"), nullptr, 2));
  }
  return numbers;
}

class Waves : public testing::Test {
 protected:
  test::Run traced(const std::string& file, Strings options = {},
                   const Strings& program = {built("examples/sines-v2")}) {
    options.insert(options.end(),
                   {"--board", "v2", "--engine", "lockstep", "--waves", scratch.path(file)});
    return run(options, program);
  }

  [[nodiscard]] testing::AssertionResult opens_in_gtkwave(const std::string& file) const {
    const Output converted =
        capture({{"fst2vcd", "-o", scratch.path("back.vcd"), scratch.path(file)}});
    const Output same = presil({"diff", scratch.path(file), scratch.path("back.vcd")});
    const bool has_save_file = fs::exists(fs::path(scratch.path(file)).replace_extension(".gtkw"));
    return testing::AssertionResult(converted.status == 0 && same.status == 0 && has_save_file)
           << converted << same;
  }

  Scratch scratch;
};

TEST_F(Waves, ShowTheRunThatTheReportDescribes) {
  const test::Run result = traced("w.fst", {"--stalls", "30"});
  ASSERT_EQ(result.status, 0) << result;
  const test::Run untraced =
      run({"--board", "v2", "--engine", "rtl", "--stalls", "30"}, {built("examples/sines-v2")});
  EXPECT_EQ(result.out, untraced.out);
  EXPECT_EQ(result.operations, untraced.operations);
  std::uint64_t strobes = 0;
  std::uint64_t cycles = 0;
  for (auto [time, v] : cycles_in(scratch.path("w.fst"), {"presil", "fpga_top.m_axi_w*"})) {
    ASSERT_EQ(time % 5000, 0);
    if (std::stoull(v["presil.operation"], nullptr, 2) != 3) continue;
    cycles = std::max<std::uint64_t>(cycles, std::stoull(v["presil.cycle"], nullptr, 2) + 1);
    if (v["fpga_top.m_axi_wvalid"] + v["fpga_top.m_axi_wready"] != "11") continue;
    strobes += std::ranges::count(v["fpga_top.m_axi_wstrb"], '1');
  }
  EXPECT_EQ(strobes, 1050 * 2);
  EXPECT_EQ(cycles, result.operations.at("ew_add").at("cycles"));
  EXPECT_TRUE(opens_in_gtkwave("w.fst"));
  EXPECT_THAT(read_file(scratch.path("w.gtkw")),
              AllOf(HasSubstr("-Write data\n@28\nfpga_top.m_axi_wvalid\n"),
                    HasSubstr("fpga_top.m_axi_wdata[127:0]\n")));

  ASSERT_EQ(traced("w.vcd", {"--stalls", "30"}).status, 0);
  EXPECT_EQ(presil({"diff", scratch.path("w.fst"), scratch.path("w.vcd")}).status, 0);
  ASSERT_EQ(traced("w.vcd", {"--stalls", "31"}).status, 0);
  EXPECT_EQ(presil({"diff", scratch.path("w.fst"), scratch.path("w.vcd")}).status, 1);
}

TEST_F(Waves, OfSomeOperationsAreThoseOfTheWholeRun) {
  traced("whole.fst");
  traced("part.fst", {"--waves-ops", "2"});
  EXPECT_THAT(operations_in(scratch.path("part.fst")), ElementsAre(2));
  const Strings some{"fpga_top.u_scale", "fpga_top.u_sequencer", "fpga_top.m_axi_*"};
  const auto whole = cycles_in(scratch.path("whole.fst"), some);
  for (const auto& [time, values] : cycles_in(scratch.path("part.fst"), some)) {
    ASSERT_EQ(values, whole.at(time)) << time;
  }
  EXPECT_THAT(traced("none.fst", {"--waves-ops", "7.."}).err, HasSubstr("no operation in 7.. ran"));
  EXPECT_TRUE(opens_in_gtkwave("none.fst"));
}

TEST_F(Waves, OfAScopeHoldOnlyThatAndTheClock) {
  traced("whole.fst");
  ASSERT_EQ(
      traced("part.vcd", {"--waves-scope", "u_packer", "--waves-scope", "fpga_top.irq_o"}).status,
      0);
  const Values part = cycles_in(scratch.path("part.vcd"), {"*"}).begin()->second;
  EXPECT_THAT(part, AllOf(Contains(testing::Key("fpga_top.u_packer.word_o")),
                          Contains(testing::Key("fpga_top.irq_o")),
                          Not(Contains(testing::Key("fpga_top.rst_ni")))));
  EXPECT_EQ(
      presil({"diff", "--common", scratch.path("whole.fst"), scratch.path("part.vcd")}).status, 0);
}

TEST_F(Waves, OpenAfterAnyEnding) {
  for (const auto& [how, signal] :
       {std::pair("crash", SIGSEGV), std::pair("killed", SIGKILL), std::pair("interrupted", SIGINT),
        std::pair("timed-out", SIGTERM)}) {
    SCOPED_TRACE(how);
    const std::string name = how;
    EXPECT_EQ(traced(name + ".fst", {}, {built("tests/endings"), how}).status, 128 + signal);
    EXPECT_TRUE(opens_in_gtkwave(name + ".fst"));
    EXPECT_THAT(operations_in(scratch.path(name + ".fst")), testing::IsSupersetOf({1, 2}));
    EXPECT_EQ(traced(name + ".vcd", {}, {built("tests/endings"), how}).status, 128 + signal);
    EXPECT_THAT(operations_in(scratch.path(name + ".vcd")), testing::IsSupersetOf({1, 2}));
  }
}

TEST_F(Waves, EndInTheCycleOfAFatalError) {
  setenv("XDG_CACHE_HOME", built("cache").c_str(), 1);
  ASSERT_EQ(presil({"rtl", "copy", scratch.path("rtl")}).status, 0);
  std::string top = read_file(scratch.path("rtl/fpga/fpga_top.sv"));
  // Without --trace the design's own $dumpvars does nothing.
  top.insert(top.find("endmodule"),
             "initial begin $dumpfile(\"" + scratch.path("own.vcd") +
                 "\"); $dumpvars; end\n"
                 "always @(posedge clk_i) if (rst_ni && m_axi_wvalid) $fatal(1, \"no\");\n");
  scratch.write("rtl/fpga/fpga_top.sv", top);
  const std::string library = scratch.path("my.so");
  ASSERT_EQ(presil({"rtl", "build", "--quick", "-o", library, scratch.path("rtl")}).status, 0);
  run({"--board", "v2", "--engine", "rtl", "--rtl", library}, {built("examples/sines-v2")});
  EXPECT_FALSE(fs::exists(scratch.path("own.vcd")));
  const test::Run result = traced("w.fst", {"--rtl", library});
  ASSERT_THAT(result.kinds(), ElementsAre("protocol"));
  EXPECT_TRUE(opens_in_gtkwave("w.fst"));
  const auto [time, last] =
      *cycles_in(scratch.path("w.fst"), {"presil", "*.m_axi_wvalid"}).rbegin();
  EXPECT_EQ(last.at("fpga_top.m_axi_wvalid"), "1");
  EXPECT_THAT(
      result.findings[0].message,
      HasSubstr("cycle " + std::to_string(std::stoull(last.at("presil.cycle"), nullptr, 2)) + " (" +
                std::to_string(time / 1000) + " ns)"));
}

TEST_F(Waves, OfAChangedDesignFirstDifferWhereItsBehaviourDoes) {
  setenv("XDG_CACHE_HOME", built("cache").c_str(), 1);
  ASSERT_EQ(presil({"rtl", "copy", scratch.path("rtl")}).status, 0);
  // A new register, ahead of most others, makes the interrupt a cycle late.
  std::string top = read_file(scratch.path("rtl/fpga/fpga_top.sv"));
  const std::string port = ".irq_o";
  ASSERT_NE(top.find(port), std::string::npos);
  top.insert(top.rfind(port) + port.size(), "(early_irq)");
  top.insert(top.find("\n);\n") + 4,
             "logic early_irq, late_q;\nalways_ff @(posedge clk_i) late_q <= early_irq;\n"
             "assign irq_o = early_irq & (late_q | !rst_ni);\n");
  scratch.write("rtl/fpga/fpga_top.sv", top);
  const std::string library = scratch.path("my.so");
  const Output made = presil({"rtl", "build", "--quick", "-o", library, scratch.path("rtl")});
  ASSERT_EQ(made.status, 0) << made;
  for (const char* seed : {"1", "2"}) {
    traced("good.fst", {"--seed", seed});
    traced("late.fst", {"--seed", seed, "--rtl", library});
    std::uint64_t raised_ps = 0;
    for (const auto& [time, v] : cycles_in(scratch.path("good.fst"), {"*.irq_o", "*.rst_ni"})) {
      if (raised_ps == 0 && v.at("fpga_top.irq_o") + v.at("fpga_top.rst_ni") == "11")
        raised_ps = time;
    }
    EXPECT_THAT(
        presil({"diff", scratch.path("good.fst"), scratch.path("late.fst")}).out,
        testing::StartsWith("first difference at " + waves::time_text(1000 * (raised_ps - 5000)) +
                            ": fpga_top.irq_o"));
  }
}

TEST_F(Waves, KeepASaveFileThatTheUserChanged) {
  traced("w.fst");
  traced("w.fst", {"--waves-scope", "u_packer"});
  const std::string own = read_file(scratch.path("w.gtkw")) + "fpga_top.u_packer.clk_i\n";
  EXPECT_THAT(own, HasSubstr("-u_packer\n"));
  EXPECT_FALSE(fs::exists(scratch.path("w-1.gtkw")));
  scratch.write("w.gtkw", own);
  for (const char* engine : {"rtl", "model"}) {
    const test::Run again =
        run({"--board", "v2", "--engine", engine, "--waves", scratch.path("w.fst")},
            {built("examples/sines-v2")});
    EXPECT_THAT(again.err, AllOf(HasSubstr("w-1.gtkw in GTKWave"), HasSubstr("w.gtkw is kept")));
    EXPECT_EQ(read_file(scratch.path("w.gtkw")), own);
  }
  EXPECT_THAT(read_file(scratch.path("w-1.gtkw")), HasSubstr("-registers\n"));
  EXPECT_FALSE(fs::exists(scratch.path("w-2.gtkw")));
}

TEST_F(Waves, OfSeveralProcessesGoToOneFile) {
  const Strings two{"sh", "-c", R"("$0" exit 1; "$0" exit 3)", built("tests/endings")};
  ASSERT_EQ(traced("w.fst", {}, two).status, 0);
  // After each operation the driver clears a register, which sets up the next.
  EXPECT_THAT(operations_in(scratch.path("w.fst")), ElementsAre(1, 2, 3, 4, 5));
  EXPECT_FALSE(std::filesystem::exists(scratch.path("w.2.fst")));
  EXPECT_TRUE(opens_in_gtkwave("w.fst"));
}

TEST_F(Waves, BadOptionsAreRefusedBeforeTheProgramRuns) {
  const std::vector<std::tuple<std::string, Strings, std::string>> cases{
      {"w.wlf", {}, "must end in .fst or .vcd"},
      {"no/w.fst", {}, "no/w.fst"},
      {"w.fst", {"--waves-scope", "u_paker"}, "did you mean 'u_packer'?"},
      {"w.fst", {"--waves-scope", "fpga_top.u_scale.u_stop"}, "'fpga_top.u_scale.u_step'?"},
      {"w.fst", {"--waves-ops", "5..3"}, "--waves-ops"},
      {"w.fst", {"--waves-ops", "1-2"}, "1-2"}};
  for (const auto& [file, options, words] : cases) {
    const test::Run result = traced(file, options);
    EXPECT_EQ(result.status, 125);
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(result.err, HasSubstr(words));
    EXPECT_FALSE(fs::exists(scratch.path(file)));
  }
  EXPECT_THAT(run({"--board", "v2", "--engine", "rtl", "--waves-ops", "1"}, {"true"}).err,
              HasSubstr("needs --waves"));
}

TEST_F(Waves, AnEarlierFileOutlivesARunThatFailsAtOnceOrKillsPresil) {
  for (const std::string name : {"w.fst", "w.vcd"}) {
    traced(name);
    const std::string earlier = read_file(scratch.path(name));
    EXPECT_EQ(traced(name, {}, {"false"}).status, 1);
    EXPECT_EQ(traced(name, {}, {built("tests/endings"), "kills-presil", "4", "16384"}).status,
              128 + SIGKILL);
    EXPECT_TRUE(read_file(scratch.path(name)) == earlier);
  }
}

TEST_F(Waves, AFullDiskIsAnErrorAndDoesNotHoldUpTheProgram) {
  fs::create_symlink("/dev/full", scratch.path("full.vcd"));
  const test::Run result = traced("full.vcd");
  EXPECT_EQ(result.status, 125);
  EXPECT_THAT(result.out, HasSubstr("checksum"));
  EXPECT_THAT(result.err, HasSubstr("No space left"));
}

}  // namespace
}  // namespace presil::test
