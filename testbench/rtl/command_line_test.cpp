// RTL as users meet it: `presil run --engine`, and `presil rtl` on their own copies.
#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>

#include "testbench/rtl/own_rtl.h"

namespace presil::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Strings = std::vector<std::string>;

Run sines(Strings options, const std::string& board = "v2") {
  options.insert(options.begin(), {"--board", board});
  return run(options, {built("examples/sines-" + (board.ends_with(".toml") ? "v2" : board))});
}

TEST(Engines, GiveTheSameResultsAndCyclesOnEveryBoard) {
  for (const char* board : {"v1", "v2", "v2-int8", "kd"}) {
    const test::Run model = sines({}, board);
    ASSERT_EQ(model.status, 0) << model;
    for (const char* engine : {"rtl", "lockstep"}) {
      const test::Run rtl = sines({"--engine", engine, "--seed", "7"}, board);
      EXPECT_EQ(rtl.status, 0) << rtl;
      EXPECT_EQ(rtl.out, model.out);
      EXPECT_EQ(rtl.operations, model.operations);
      EXPECT_THAT(rtl.report, HasSubstr(engine));
    }
    const test::Run stalled = sines({"--engine", "lockstep", "--stalls", "50"}, board);
    EXPECT_EQ(stalled.status, 0) << stalled;
    EXPECT_EQ(stalled.out, model.out);
    EXPECT_GT(stalled.operations.at("ew_add").at("cycles"),
              model.operations.at("ew_add").at("cycles"));
  }
}

TEST(Engines, OnlyRtlLoadsVerilatedCode) {
  const auto loaded = [](const char* engine) {
    return capture({.argv = {built("bin/presil"), "run", "--board", "v2", "--engine", engine,
                             built("examples/sines-v2")},
                    .environment = {{"LD_DEBUG", "files"}}})
        .err;
  };
  EXPECT_THAT(loaded("rtl"), HasSubstr("rtl-fp16.so"));
  EXPECT_THAT(loaded("model"), Not(HasSubstr("rtl-fp16.so")));
}

TEST(Engines, BadOptionsSayWhatToDo) {
  const std::vector<std::pair<Strings, std::string>> cases{
      {{"--stalls", "5"}, "needs --engine rtl"},
      {{"--engine", "rtl", "--stalls", "100"}, "from 0 to 90"},
      {{"--engine", "rtl", "--rtl", built("lib/rtl-mlu300.so")}, "is an MLU's vector unit"},
      {{"--seed", "-1"}, "whole number"},
      {{"--engine", "rtl", "--rtl", "/no/such.so"}, "presil rtl build"},
      {{"--engine", "rtl", "--rtl", source("rtl/fpga/fpga_top.sv")}, "presil rtl build"},
      {{"--engine", "rtl", "--rtl", built("lib/rtl-int8.so")}, "Int8 = 1"},
      {{"--engine", "rtl", "--rtl", built("tests/rtl-narrow.so")}, "DataWidth = 64"},
      {{"--engine", "rtl", "--rtl", built("lib/rtl-fp16.so"), "--rtl-coverage", "/dev/null"},
       "--coverage"},
  };
  for (const auto& [options, words] : cases) {
    const test::Run result = sines(options);
    EXPECT_EQ(result.status, 125);
    EXPECT_THAT(result.err, HasSubstr(words));
  }
  const Scratch scratch;
  std::string board = presil({"boards", "v2"}).out;
  board.replace(board.find("beats = 16"), 10, "beats = 2");
  EXPECT_THAT(sines({"--engine", "rtl", "--rtl", built("lib/rtl-fp16.so")},
                    scratch.write("short.toml", board))
                  .err,
              AllOf(HasSubstr("BurstBeats = 16"), HasSubstr("short.toml needs 2")));
  EXPECT_THAT(run({"--engine", "rtl", "--rtl", built("lib/rtl-fp16.so")}, {"true"}).err,
              HasSubstr("built for an FPGA board; name that with --board"));
}

TEST_F(OwnRtl, ABoardWithAnotherBusGetsItsOwnBuildOnce) {
  const std::string board = source("testbench/rtl/narrow.toml");
  const test::Run model = sines({}, board);
  const test::Run first = sines({"--engine", "lockstep"}, board);
  EXPECT_EQ(first.status, 0) << first;
  EXPECT_EQ(first.operations, model.operations);
  EXPECT_THAT(sines({"--engine", "rtl"}, board).err, Not(HasSubstr("building")));
}

// The manual's walk-through.
TEST_F(OwnRtl, LockstepFindsAPlantedRoundingBug) {
  edit("cells/float_pkg.sv", "round_up = bits[12] & (bits[13] | bits[11:0] != '0);",
       "round_up = bits[12];");
  ASSERT_EQ(build().status, 0);
  const test::Run alone = sines({"--engine", "rtl", "--rtl", library});
  EXPECT_EQ(alone.status, 0);
  EXPECT_NE(alone.out, sines({}).out);
  const test::Run found = sines({"--engine", "lockstep", "--rtl", library});
  EXPECT_EQ(found.status, 66);
  EXPECT_EQ(found.out, alone.out);
  ASSERT_THAT(found.kinds(), ElementsAre("mismatch"));
  EXPECT_THAT(found.findings[0].message, AllOf(HasSubstr("fp16 add"), HasSubstr("(h=0, w=")));
  EXPECT_THAT(found.findings[0].stack,
              Contains(testing::Field(&ReportedFrame::file, testing::EndsWith("sines.cpp"))));
}

TEST_F(OwnRtl, AssertionsFatalAndFinishBecomeFindings) {
  edit("fpga/fpga_top.sv", "endmodule",
       "  always @(posedge clk_i) if (rst_ni && start) begin\n"
       "    $display(\"started %0d\", job.elements);\n"
       "    if (job.elements == 1600 && `CASE == 1) $finish;\n"
       "    if (job.elements == 1600 && `CASE == 2) $fatal(1, \"no %s\", \"way\");\n"
       "  end\n"
       "  final if (`CASE == 4) $error(\"at the end\");\n"
       "  assert property (@(posedge clk_i) !(add_command && `CASE == 3));\n"
       "endmodule");
  const Strings expected{"$finish", "no way", "'assert' failed", "at the end"};
  for (int i = 1; i <= 4; ++i) {
    ASSERT_EQ(build({"-D", "CASE=" + std::to_string(i)}).status, 0);
    const test::Run result = sines({"--engine", "rtl", "--rtl", library});
    EXPECT_EQ(result.status, 66);
    EXPECT_EQ(result.out.empty(), i < 4);
    EXPECT_THAT(result.err, HasSubstr("started 1600"));
    ASSERT_THAT(result.kinds(), ElementsAre("protocol"));
    EXPECT_THAT(result.findings[0].message,
                AllOf(HasSubstr("fpga_top.sv:"), HasSubstr(expected[i - 1])));
  }
}

TEST_F(OwnRtl, ACrashIsTheDesignsAndEveryOutputIsWritten) {
  edit("fpga/fpga_top.sv", "endmodule",
       "  always @(posedge clk_i) if (rst_ni && add_command) $c(`CODE);\n"
       "endmodule");
  for (const auto& [code, cause] : {std::pair{"*(volatile int*)8=0", "crashes with signal 11"},
                                    {"abort()", "crashes with signal 6"},
                                    {"exit(0)", "calls exit(0)"}}) {
    ASSERT_EQ(build({"-D", std::string("CODE=\"") + code + ";\""}).status, 0);
    const std::string recording = scratch.path("run.rec");
    const test::Run result = sines({"--engine", "rtl", "--rtl", library, "--record", recording});
    EXPECT_EQ(result.status, 66);
    ASSERT_THAT(result.kinds(), ElementsAre("crash")) << result;
    EXPECT_THAT(result.findings[0].message, AllOf(HasSubstr("my design.so"), HasSubstr(cause)));
    EXPECT_THAT(result.err, HasSubstr("sines.cpp:"));
    EXPECT_THAT(presil({"log", recording}).out, HasSubstr("bypass"));
    EXPECT_THAT(presil({"random", "--board", "v2", "--rtl", library}).err, HasSubstr(cause));
  }
}

TEST_F(OwnRtl, AGatedClockTicksWithTheOther) {
  edit("fpga/fpga_top.sv", "endmodule",
       "  logic gated /* verilator public_flat_rd */;\n"
       "  int plain_ticks = 0, gated_ticks = 0;\n"
       "  assign gated = clk_i & rst_ni;\n"
       "  always @(posedge clk_i) if (rst_ni) plain_ticks <= plain_ticks + 1;\n"
       "  always @(posedge gated) gated_ticks <= gated_ticks + 1;\n"
       "  final $display(\"%0d ticks, %0d lost\", plain_ticks, plain_ticks - gated_ticks);\n"
       "endmodule");
  ASSERT_EQ(build().status, 0);
  EXPECT_THAT(sines({"--engine", "rtl", "--rtl", library}).err,
              testing::ContainsRegex("[0-9]{4} ticks, 0 lost"));
}

TEST_F(OwnRtl, AStrayWriteIsOneFindingWithATimeThatTheWavesShow) {
  edit("dma/dma_writer.sv", "w_strobe_o <= head.strobe;", "w_strobe_o <= '1;");
  edit("fpga/fpga_top.sv", "endmodule",
       "initial begin $dumpfile(\"" + scratch.path("waves.vcd") +
           "\"); $dumpvars; end\n"
           "always @(posedge clk_i) if (m_axi_wvalid && job.mode == AddFp16) $display(\"beat at "
           "%0d\", $time);\n"
           "endmodule");
  const Output made = build({"--", "--trace"});
  ASSERT_EQ(made.status, 0) << made;
  const test::Run result = sines({"--engine", "rtl", "--rtl", library});
  ASSERT_THAT(result.kinds(), ElementsAre("out-of-bounds"));
  EXPECT_EQ(result.out, sines({}).out);
  // Rows are 42 bytes long, so the third beat is the first with padding in it.
  const int ns = std::stoi(result.err.substr(result.err.find("beat at ") + 8)) + 10;
  EXPECT_THAT(result.findings[0].message, HasSubstr("(" + std::to_string(ns) + " ns)"));
  const std::string waves = read_file(scratch.path("waves.vcd"));
  EXPECT_NE(waves.find("m_axi_wstrb"), std::string::npos);
  EXPECT_NE(waves.find("\n#" + std::to_string(ns) + "000\n"), std::string::npos);
  // presil's waves take the place of the design's own.
  std::filesystem::remove(scratch.path("waves.vcd"));
  EXPECT_EQ(sines({"--engine", "rtl", "--rtl", library, "--waves", scratch.path("w.vcd")}).status,
            66);
  EXPECT_THAT(read_file(scratch.path("w.vcd")), HasSubstr("\n#" + std::to_string(ns) + "000\n"));
  EXPECT_FALSE(std::filesystem::exists(scratch.path("waves.vcd")));
  EXPECT_THAT(build({"--", "--trace-fst"}).err, HasSubstr("--waves FILE.fst"));
}

TEST_F(OwnRtl, LineCoverageShowsWhatTheProgramReached) {
  ASSERT_EQ(build({"--coverage"}).status, 0);
  const std::string file = scratch.path("lines.info");
  const test::Run result = sines({"--engine", "rtl", "--rtl", library, "--rtl-coverage", file});
  EXPECT_THAT(result.err, HasSubstr("RTL line coverage"));
  const std::string lcov = read_file(file);
  const auto count_of = [&](const std::string& name, const std::string& code) {
    const std::string text = read_file(scratch.path("rtl/" + name));
    const auto line = std::ranges::count(text.substr(0, text.find(code)), '\n') + 1;
    const std::size_t section = lcov.find("SF:" + scratch.path("rtl/" + name));
    return std::stoi(
        lcov.substr(lcov.find(',', lcov.find("DA:" + std::to_string(line), section)) + 1));
  };
  EXPECT_EQ(count_of("fpga/ew_add_engine.sv", "const0_q <= widen"), 1);  // the last operation
  EXPECT_EQ(count_of("fpga/bypass_engine.sv", "Int8ToFp16: for"), 0);
  EXPECT_GT(count_of("cells/float_pkg.sv", "round_up = bits[12]"), 1000);
}

TEST_F(OwnRtl, PortsThatDoNotFitAreNamed) {
  scratch.write("top.v",
                "module top(input clk, input rst_ni, output [7:0] irq_o, output m_axi_rvalid);\n"
                "endmodule\n");
  const Output result = presil({"rtl", "build", "-o", library, scratch.path("top.v")});
  EXPECT_EQ(result.status, 125);
  EXPECT_THAT(result.err, AllOf(HasSubstr("clk_i is missing (input, width 1); is it 'clk'?"),
                                HasSubstr("irq_o has width 8, but must have width 1"),
                                HasSubstr("m_axi_rvalid is an output, but must be an input"),
                                HasSubstr("m_axi_wdata is missing (output, width 128)")));
  scratch.write("rtl/tb.sv", "`timescale 1ns/1ps\nmodule tb; fpga_top u(); endmodule\n");
  EXPECT_THAT(build().err, AllOf(HasSubstr("the top module, tb, has none"), HasSubstr("--top")));
  EXPECT_FALSE(std::filesystem::exists(library));
}

TEST_F(OwnRtl, WindowsFilesAndExtraPortsAreFine) {
  edit("fpga/fpga_top.sv", "  input  logic                   rst_ni,",
       "  input logic rst_ni, input logic [99:0] scan_i, input logic switch, "
       "output logic [2:0] m_axi_arprot,");
  edit("fpga/fpga_top.sv", "endmodule",
       "always @(posedge clk_i) assert (scan_i == 0 && !switch);\nendmodule");
  std::string saved = "\xEF\xBB\xBF";
  for (const char c : read_file(scratch.path("rtl/fpga/fpga_pkg.sv"))) {
    saved += c == '\n' ? "\r\n" : std::string(1, c);
  }
  scratch.write("rtl/fpga/fpga_pkg.sv", saved);
  const Output result = build();
  ASSERT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.err, HasSubstr("tied to 0: scan_i, switch"));
  EXPECT_EQ(sines({"--engine", "lockstep", "--rtl", library}).status, 0);
  EXPECT_THAT(sines({"--engine", "rtl", "--rtl", library, "--waves", scratch.path("w.fst")}).err,
              HasSubstr("without --no-waves"));
}

TEST_F(OwnRtl, BadSourcesSayWhatIsWrong) {
  EXPECT_THAT(presil({"rtl", "copy", scratch.path("rtl")}).err, HasSubstr("exists already"));
  edit("dma/dma_inputs.sv", "BurstsInFlight < 4", "BurstsInFlight < 16");
  const Output refused = build();
  EXPECT_EQ(refused.status, 125);
  EXPECT_THAT(refused.err, HasSubstr("BurstsInFlight must be"));
  EXPECT_THAT(build({scratch.path("absent.sv")}).err, HasSubstr("absent.sv: No such file"));
  EXPECT_THAT(build({scratch.write("other.sv", "module other; endmodule\n")}).err,
              HasSubstr("--top"));
  EXPECT_THAT(build({scratch.write("bad.sv", "module bad(;\n")}).err, HasSubstr("bad.sv:1"));
  EXPECT_THAT(presil({"rtl", "build", "-o", scratch.path("bad.sv"), scratch.path("rtl")}).err,
              HasSubstr("name of a source file"));
}

}  // namespace
}  // namespace presil::test
