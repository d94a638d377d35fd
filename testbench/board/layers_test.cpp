// Convolution, pooling and depthwise layers in whole runs. checks_test.cpp has their bugs.
#include <boost/json.hpp>

#include "testbench/board/run_case.h"

namespace presil::test {
namespace {

using testing::ContainsRegex;

const std::string network = built("examples/residual_network");

TEST(LayersInARun, ACorrectDriverGetsItsResultAndNoFinding) {
  for (const char* check : {"on", "off"}) {
    for (const char* board : {"v1", "kd"}) {
      EXPECT_TRUE(clean(run_case(board, {"fully_connected"}, {"--check", check})));
      EXPECT_TRUE(clean(run_case(board, {"weights_reloaded"}, {"--check", check})));
    }
  }
  EXPECT_TRUE(clean(run_case("v1", {"depthwise_with_its_own_activation"})));
  EXPECT_TRUE(clean(run_case("kd", {"kd_scales_in_a_device_buffer"})));
}

TEST(LayersInARun, WeightsThatWereNeverFlushedArriveWithChecksOffToo) {
  const auto run = run_case("v1", {"table_never_flushed"}, {"--check", "off"});
  EXPECT_EQ(run.status, 0) << run;
}

TEST(LayersInARun, AnOverrunIsOneFindingAndNoCheckGivesUp) {
  const auto run = run_case("v1", {"overrun_output_is_read_often"});
  EXPECT_THAT(run.kinds(), ElementsAre("out-of-bounds")) << run;
  EXPECT_THAT(run.err, Not(HasSubstr("gave up")));
}

TEST(LayersInARun, ShareTheBusAndTheScaleWithTheRtl) {
  for (const char* engine : {"model", "rtl", "lockstep"}) {
    for (const char* name : {"layer_and_add_overlap", "scale_runs_on_from_a_layer"}) {
      const auto run = run_case("v1", {name}, {"--engine", engine});
      EXPECT_EQ(run.status, 0) << engine << run;
      EXPECT_THAT(run.findings, IsEmpty()) << engine << run;
    }
  }
}

TEST(LayersInARun, ARunOnRtlCountsWhatRanWhere) {
  const auto mixed = run_case("v1", {"layer_and_add_overlap"}, {"--engine", "lockstep"});
  EXPECT_THAT(mixed.err, HasSubstr("2 operations ran on the RTL, and 2 of convolution or pooling"));
  EXPECT_EQ(mixed.operations.at("conv").at("on_model"), 2);
  EXPECT_FALSE(mixed.operations.at("ew_add").contains("on_model"));
  const auto without = run_case("v1", {"fully_connected"}, {"--engine", "rtl"});
  EXPECT_THAT(without.err, HasSubstr("nothing ran on the RTL"));
}

TEST(LayersInARun, ARecordingHoldsTheWeightsOnceAndReplays) {
  const Scratch scratch;
  const auto record = [&](const std::string& name, const char* engine) {
    EXPECT_EQ(
        run({"--board", "v1", "--engine", engine, "--record", scratch.path(name)}, {network, name})
            .status,
        0);
    return std::filesystem::file_size(scratch.path(name));
  };
  const std::uintmax_t one = record("1", "lockstep");
  const std::uintmax_t many = record("101", "model");
  EXPECT_LT((many - one) / 100, one / 10);
  for (const auto& [name, engine] : {std::pair("1", "model"), {"101", "lockstep"}}) {
    const Output replayed =
        presil({"replay", scratch.path(name), "--engine", engine, "--ops", "..40"});
    EXPECT_EQ(replayed.status, 0) << replayed;
    EXPECT_THAT(replayed.err, HasSubstr("each answer is as recorded"));
  }
  EXPECT_THAT(presil({"log", "--brief", scratch.path("1")}).out,
              ContainsRegex("conv: convolution 3x3.*filters at .* int8; table at .* fp32; output"));
}

TEST(LayersInARun, DiffFindsAnotherTable) {
  const Scratch scratch;
  for (const char* name : {"fully_connected", "table_never_written"}) {
    run_case("kd", {name}, {"--record", scratch.path(name)});
  }
  EXPECT_THAT(
      presil({"diff", scratch.path("fully_connected"), scratch.path("table_never_written")}).out,
      HasSubstr("inputs"));
}

TEST(LayersInARun, TheProfileHasOneRowForEachLayer) {
  const auto run = run_case("v1", {"weights_reloaded"}, {"--profile"});
  EXPECT_THAT(run.err, ContainsRegex("1 +16 .* 100.0% +1%  convolution 1x1, 1024x1x1 to 32x1x1"));
  const boost::json::array layers = boost::json::parse(run.report).at("layers").as_array();
  ASSERT_EQ(layers.size(), 1);
  EXPECT_EQ(layers[0].at("multiply_adds"), 16 * 1024 * 32);
  EXPECT_EQ(layers[0].at("ns").to_number<std::uint64_t>(),
            5 * run.operations.at("conv").at("cycles"));
}

TEST(LayersInARun, TheBoardFileSetsTheArray) {
  const Scratch scratch;
  const std::string usual = presil({"boards", "v1"}).out;
  const std::string without_array = usual.substr(0, usual.find("[array]"));
  const auto cycles = [&](const std::string& text) {
    const auto run = run_case(scratch.write("board.toml", text), {"fully_connected"});
    return run.operations.at("conv").at("cycles");
  };
  EXPECT_EQ(cycles(without_array), cycles(usual));
  EXPECT_GT(cycles(without_array + "[array]\nfilters = 1\nchannels = 1\n"), 1024 * 32);
  const std::string list = scratch.write("list.toml", without_array + "[[array]]\nrows = 1\n");
  EXPECT_THAT(presil({"run", "--board", list, "--", "true"}).err,
              HasSubstr("array must be one table: [array]"));
}

}  // namespace
}  // namespace presil::test
