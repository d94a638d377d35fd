// BANG C programs under --engine rtl and lockstep, as users run them.
#include <gmock/gmock.h>

#include "testbench/support/run.h"
#include "traces/waves/reader.h"

namespace presil::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Strings = std::vector<std::string>;

Run unit(const std::string& scenario, const Strings& options) {
  return run(options, {built("tests/mlu/unit"), scenario});
}

// Of the report's row for a builtin: "rtl model".
std::string counts_of(const Run& result, const std::string& builtin) {
  const std::string filter = R"jq(.builtins[] | select(.name == $n) | "\(.rtl) \(.model)")jq";
  return capture({{"jq", "-j", "--arg", "n", builtin, filter}}, result.report).out;
}

void expect_the_same_on_each_engine(const Strings& program, const std::string& board) {
  const Run model = run({"--board", board}, program);
  ASSERT_EQ(model.status, 0) << model;
  for (const char* engine : {"rtl", "lockstep"}) {
    const Run rtl = run({"--board", board, "--engine", engine, "--seed", "9"}, program);
    EXPECT_EQ(rtl.status, 0) << rtl;
    EXPECT_EQ(rtl.out, model.out);
    EXPECT_EQ(rtl.operations, model.operations);
    EXPECT_THAT(rtl.report, HasSubstr("rtl_cycles"));
  }
  const Run stalled = run({"--board", board, "--engine", "lockstep", "--stalls", "40"}, program);
  EXPECT_EQ(stalled.status, 0) << stalled;
  EXPECT_EQ(stalled.out, model.out);
  EXPECT_GT(stalled.simulated_ns, model.simulated_ns);
}

TEST(MluRtl, GivesTheModelsBitsAndCycles) {
  for (const char* board : {"mlu270", "mlu370"}) {
    expect_the_same_on_each_engine({built("tests/mlu/unit"), "helpers"}, board);
    expect_the_same_on_each_engine({built("tests/mlu/unit"), "twice_mixed"}, board);
  }
  expect_the_same_on_each_engine({built("tests/mlu/unit"), "ragged"}, "mlu370");
}

TEST(MluRtl, RunsAllOfTheReferenceHelpers) {
  const std::string header = conformance("reference/common_mlu_helper.hpp");
  if (header.empty()) GTEST_SKIP() << "no reference sources";
  const Scratch scratch;
  const Output build = presil({"cc", source("testbench/rtl/vector/programs/unit.mlu"), "-std=c++17",
                               "--bang-mlu-arch=mtp_270", "--bang-mlu-arch=mtp_372",
                               "-DREFERENCE=\"" + header + '"', "-o", scratch.path("app")});
  ASSERT_EQ(build.status, 0) << build;
  for (const char* board : {"mlu270", "mlu370"}) {
    expect_the_same_on_each_engine({scratch.path("app"), "helpers"}, board);
    const test::Run rtl =
        run({"--board", board, "--engine", "rtl"}, {scratch.path("app"), "helpers"});
    EXPECT_EQ(capture({{"jq", "[.builtins[].model] | add"}}, rtl.report).out, "0\n");
  }
}

TEST(MluRtl, TheReportCountsWhatRanWhere) {
  const test::Run result = unit("twice_mixed", {"--engine", "rtl"});
  EXPECT_EQ(result.board, "mlu370");
  EXPECT_EQ(counts_of(result, "__bang_mul_scalar"), "16 0");
  EXPECT_EQ(counts_of(result, "__bang_maxequal"), "2 0");
  EXPECT_EQ(counts_of(result, "__bang_active_sigmoid"), "0 16");
  EXPECT_EQ(counts_of(result, "__bang_transpose"), "0 16");
}

TEST(MluRtl, AResultThatWouldOvertakeItsSourceIsLeftToTheModel) {
  const test::Run result = unit("overlap", {"--engine", "lockstep"});
  EXPECT_THAT(result.kinds(), ElementsAre("overlap"));
  EXPECT_EQ(counts_of(result, "__bang_add_scalar"), "1 1");
  EXPECT_EQ(result.out, unit("overlap", {}).out);
}

TEST(MluRtl, OnlyRtlLoadsVerilatedCode) {
  const auto loaded = [](const char* engine) {
    return run({"--engine", engine}, {"env", "LD_DEBUG=files", built("tests/mlu/unit"), "ragged"})
        .err;
  };
  EXPECT_THAT(loaded("rtl"), HasSubstr("rtl-mlu300.so"));
  EXPECT_THAT(loaded("model"), Not(HasSubstr("rtl-mlu")));
}

// "operation core builtin" of each cycle that ends an instruction.
Strings instructions_in(const std::string& file) {
  waves::Reader reader(file);
  std::map<std::string, waves::Signal> signals;
  for (const waves::Variable& v : reader.header().variables)
    signals[reader.header().path(v)] = v.signal;
  const auto value = [&](const char* path) { return std::string(reader.value(signals.at(path))); };
  const auto number = [&](const char* path) {
    return std::to_string(std::stoull(value(path), nullptr, 2));
  };
  Strings ended;
  while (reader.step()) {
    if (value("vector_unit.clk_i") + value("vector_unit.rst_ni") + value("vector_unit.w_valid_o") +
            value("vector_unit.w_last_o") !=
        "0111")
      continue;
    ended.push_back(number("presil.operation") + " " + number("presil.core") + " " +
                    value("presil.builtin"));
  }
  return ended;
}

TEST(MluRtl, WavesCanBeLimitedToCoresAndOperations) {
  const Scratch scratch;
  const std::string file = scratch.path("w.fst");
  ASSERT_EQ(unit("twice_mixed", {"--engine", "rtl", "--waves", file}).status, 0);
  EXPECT_EQ(instructions_in(file).size(), 2 * (8 * 3 + 1));
  EXPECT_THAT(read_file(scratch.path("w.gtkw")), HasSubstr("vector_unit.w_data_o[1023:0]"));
  // Each round is two uploads, the launch and a download.
  unit("twice_mixed",
       {"--engine", "rtl", "--waves", file, "--waves-cores", "1,6..6", "--waves-ops", "7"});
  EXPECT_THAT(instructions_in(file),
              ElementsAre("7 1 __bang_mul_scalar", "7 1 __bang_cycle_add", "7 1 __bang_maxpool",
                          "7 6 __bang_mul_scalar", "7 6 __bang_maxequal", "7 6 __bang_cycle_add",
                          "7 6 __bang_maxpool"));
  EXPECT_EQ(capture({{"fst2vcd", "-o", "/dev/null", file}}).status, 0);
}

TEST(MluRtl, BadOptionsSayWhatToDo) {
  const Scratch scratch;
  const std::string file = scratch.path("w.fst");
  const std::vector<std::pair<Strings, std::string>> cases{
      {{"--rtl", built("lib/rtl-mlu200.so")}, "built with Mlu200 = 1, but this chip needs 0"},
      {{"--board", "mlu370", "--rtl", built("lib/rtl-fp16.so")}, "built for an FPGA board"},
      {{"--waves-cores", "1"}, "needs --waves"},
      {{"--waves", file, "--waves-cores", "1,,2"}, "not '1,,2'"},
      {{"--waves", file, "--waves-cores", "one"}, "not 'one'"},
      {{"--board", "mlu270", "--waves", file, "--waves-cores", "16"}, "has cores 0 to 15"},
      {{"--waves", file, "--waves-cores", "3..99"}, "has cores 0 to 31, and no 99"},
      {{"--board", "v2", "--waves", file, "--waves-cores", "0"}, "needs an MLU board"},
      {{"--rtl-coverage", scratch.path("lines.info")}, "needs --board"}};
  for (auto [options, words] : cases) {
    options.insert(options.end(), {"--engine", "rtl"});
    const test::Run result = unit("ragged", options);
    EXPECT_EQ(result.status, 125);
    EXPECT_THAT(result.err, HasSubstr(words));
  }
  EXPECT_THAT(unit("ragged", {"--waves", file, "--waves-cores", "0"}).err,
              HasSubstr("--waves-cores needs --engine rtl"));
  EXPECT_EQ(unit("ragged", {"--engine", "rtl", "--waves", file, "--waves-scope", "presil"}).status,
            0);
}

// One build holds several bugs, and the environment picks one.
TEST(MluRtl, PlantedBugsAreFound) {
  const Scratch scratch;
  setenv("XDG_CACHE_HOME", built("cache").c_str(), 1);
  ASSERT_EQ(presil({"rtl", "copy", scratch.path("rtl")}).status, 0);
  const auto edit = [&](const std::string& file, const std::string& from, const std::string& to) {
    std::string text = read_file(scratch.path("rtl/vector/" + file));
    ASSERT_NE(text.find(from), std::string::npos) << from;
    scratch.write("rtl/vector/" + file, text.replace(text.find(from), from.size(), to));
  };
  const auto bug = [](int number) {
    return "($c32(\"atoi(getenv(\\\"BUG\\\"))\") == " + std::to_string(number) + ")";
  };
  edit("vector_lanes.sv", "store(settled_q[i], recipe_i, Mlu200)",
       "store(settled_q[i], recipe_i, Mlu200) ^ 32'h4000_0000 * 32'(i == 5 && recipe_i.op == OpMax "
       "&& " +
           bug(1) + ")");
  edit("nram_writer.sv", "<< bytes_i)",
       "<< bytes_i + 8'(4 * " + bug(2) + ") - 8'(4 * " + bug(3) + "))");
  edit("nram_writer.sv", "<= last_i;",
       "<= last_i & !" + bug(4) + "; if (" + bug(5) + ") $fatal(1, \"no\");");
  edit("nram_reader.sv", "odd_row_o  <= address_i[23:8]",
       "odd_row_o <= address_i[23:8] + 16'(999 * " + bug(6) + ")");
  edit("vector_unit.sv", "endmodule",
       "final if (" + bug(7) + ") $error(\"at the end\");\nendmodule");
  const std::string library = scratch.path("my.so");
  const Output made = presil({"rtl", "build", "--board", "mlu370", "--quick", "--no-waves", "-o",
                              library, scratch.path("rtl")});
  ASSERT_EQ(made.status, 0) << made;
  const auto with = [&](int number, const char* engine, const char* scenario) {
    return run({"--engine", engine, "--rtl", library},
               {"env", "BUG=" + std::to_string(number), built("tests/mlu/unit"), scenario});
  };
  EXPECT_EQ(with(0, "lockstep", "ragged").status, 0);

  const test::Run alone = with(1, "rtl", "twice_mixed");
  EXPECT_EQ(alone.status, 0);
  EXPECT_NE(alone.out, unit("twice_mixed", {}).out);
  const test::Run found = with(1, "lockstep", "twice_mixed");
  EXPECT_EQ(found.status, 66);
  EXPECT_EQ(found.out, alone.out);
  ASSERT_THAT(found.kinds(), ElementsAre("mismatch"));
  EXPECT_THAT(
      found.findings[0].message,
      HasSubstr("operation 3, task 6 (cluster 1, core 2): __bang_maxequal of float on core 6: 4 of "
                "128 elements differ; the first is element 5, in lane 5, written in cycle 16"));
  const std::string program = read_file(source("testbench/rtl/vector/programs/unit.mlu"));
  EXPECT_EQ(found.findings[0].stack.at(0).line,
            std::ranges::count(program.substr(0, program.find("// only_six")), '\n') + 1);

  const std::vector<std::tuple<int, const char*, const char*, const char*>> cases{
      {2, "rtl", "out-of-bounds", "0 bytes past the destination's end"},
      {2, "lockstep", "mismatch", "0 bytes past the destination's end"},
      {3, "rtl", "protocol", "with 3968 of 4096 bytes written"},
      {3, "lockstep", "mismatch", "with 3968 of 4096 bytes written"},
      {4, "rtl", "hang", "no write has w_last_o high"},
      {5, "rtl", "protocol", "nram_writer.sv:"},
      {6, "rtl", "out-of-bounds", "which holds no source"},
      {7, "rtl", "protocol", "at the end"}};
  for (const auto& [number, engine, kind, words] : cases) {
    const test::Run result = with(number, engine, "ragged");
    EXPECT_NE(result.status, 0);
    ASSERT_FALSE(result.findings.empty()) << number;
    EXPECT_EQ(result.findings[0].kind, kind);
    EXPECT_THAT(result.findings[0].message, HasSubstr(words));
  }
}

TEST(MluRtl, PortsThatDoNotFitAreNamed) {
  const Scratch scratch;
  const std::string top =
      scratch.write("top.v", "module top(input clk_i, output [511:0] w_data_o); endmodule\n");
  EXPECT_THAT(presil({"rtl", "build", "--board", "mlu270", "-o", scratch.path("my.so"), top}).err,
              AllOf(HasSubstr("does not fit an MLU"), HasSubstr("nram_grant_i is missing"),
                    HasSubstr("w_data_o has width 512, but must have width 1024")));
}

}  // namespace
}  // namespace presil::test
