// --timeline, --profile, and the waves of the models.
#include <boost/json/parse.hpp>
#include <cmath>

#include "testbench/regress/fixture.h"
#include "traces/waves/reader.h"

namespace presil::test {
namespace {
namespace json = boost::json;

struct Slice {
  std::int64_t start, end;  // in ns
  std::string name;
};
using Tracks = std::map<std::string, std::vector<Slice>>;

class Timeline : public InScratch {
 protected:
  // By "GROUP/TRACK". No two slices of a track may overlap.
  [[nodiscard]] Tracks tracks_of(const Words& options_and_program) const {
    must(Words{"run", "--timeline", "t.json", "--report", "report.json"} + options_and_program);
    const json::value file = json::parse(text_of("t.json"));
    std::map<std::int64_t, std::string> groups, names;
    std::map<std::int64_t, std::int64_t> ends;
    Tracks tracks;
    for (const json::value& it : file.at("traceEvents").as_array()) {
      const auto id = [&](const char* key) { return it.at(key).as_int64(); };
      const auto given = [&] { return std::string(it.at("args").at("name").as_string()); };
      if (it.at("name") == "process_name") groups[id("pid")] = given();
      if (it.at("name") == "thread_name") names[id("tid")] = groups.at(id("pid")) + "/" + given();
      if (it.at("ph") != "X") continue;
      const std::int64_t start = std::llround(it.at("ts").as_double() * 1000);
      const std::int64_t end = start + std::llround(it.at("dur").as_double() * 1000);
      EXPECT_LE(std::exchange(ends[id("tid")], end), start) << names.at(id("tid"));
      tracks[names.at(id("tid"))].push_back({start, end, std::string(it.at("name").as_string())});
    }
    return tracks;
  }

  [[nodiscard]] json::value report() const { return json::parse(text_of("report.json")); }

  // Each signal's values in turn.
  [[nodiscard]] std::map<std::string, Words> values_of(const std::string& name) const {
    waves::Reader reader(scratch.path(name));
    std::map<std::string, Words> values;
    while (reader.step()) {
      for (const waves::Variable& variable : reader.header().variables) {
        Words& seen = values[reader.header().path(variable)];
        const std::string_view value = reader.value(variable.signal);
        if (seen.empty() || seen.back() != value) seen.emplace_back(value);
      }
    }
    return values;
  }
};

std::int64_t overlap_in(const Slice& kernel, const Tracks& tracks) {
  std::int64_t sum = 0;
  for (const Slice& io : tracks.at("[cluster 0, core 0]/io")) {
    for (const Slice& compute : tracks.at("[cluster 0, core 0]/compute")) {
      sum += std::max<std::int64_t>(0, std::min({io.end, compute.end, kernel.end}) -
                                           std::max({io.start, compute.start, kernel.start}));
    }
  }
  return sum;
}

TEST_F(Timeline, ADoubleBufferedKernelShowsItsOverlapAndIsFaster) {
  const Tracks tracks = tracks_of({"--", kernels, "overlap"});
  const std::vector<Slice>& launches = tracks.at("[board mlu370]/kernels");
  ASSERT_EQ(launches.size(), 4);
  const Slice& plain = launches[2];
  const Slice& doubled = launches[3];
  EXPECT_EQ(overlap_in(plain, tracks), 0);
  EXPECT_GT(overlap_in(doubled, tracks), (doubled.end - doubled.start) / 2);
  EXPECT_LT(doubled.end - doubled.start, (plain.end - plain.start) * 2 / 3);
  EXPECT_EQ(tracks.at("[cluster 0, core 0]/io").size(), 3 * 64);
}

TEST_F(Timeline, KernelsFromTwoQueuesRunOnTheirOwnClusters) {
  const Tracks tracks = tracks_of({"--", kernels, "queues"});
  EXPECT_EQ(tracks.at("[cluster 0, core 3]/tasks").size(), 5);
  EXPECT_EQ(tracks.at("[cluster 1, core 3]/tasks").size(), 1);
  EXPECT_EQ(tracks.at("[cluster 1, memory core]/tasks").size(), 1);
}

TEST_F(Timeline, TheFpgaEnginesHaveTracks) {
  const Tracks tracks = tracks_of({"--board", "v2", "--", sines});
  EXPECT_EQ(tracks.at("[board v2]/bypass").size(), 2);
  const Slice& add = tracks.at("[board v2]/ew_add").at(0);
  EXPECT_EQ(add.name, "fp16 add");
  EXPECT_EQ(add.end - add.start, report().at("operations").at(1).at("cycles").as_int64() * 5);
}

TEST_F(Timeline, TheProfileGivesUseOfThePeaksAndTheCostliestLines) {
  const Output output =
      must({"run", "--profile", "--report", "report.json", "--", kernels, "overlap"});
  const json::value profile = report().at("profile");
  const auto number = [&](int kernel, const char* key) {
    return profile.at(kernel).at(key).to_number<double>();
  };
  // One core of 32 loads 64 tiles of 64 KiB, or adds; the board file gives DRAM 307.2 GB/s.
  EXPECT_NEAR(number(0, "dram_use"), 64 * 65536 / number(0, "ns") / 307.2, 1e-3);
  EXPECT_EQ(number(0, "vector_use"), 0);
  EXPECT_EQ(number(1, "dram_use"), 0);
  EXPECT_NEAR(number(1, "vector_use"), 1.0 / 32, 0.003);

  const std::string code = read_file(source("testbench/mlu/programs/timing.mlu"));
  const std::size_t line = count_of("\n", code.substr(0, code.find("__bang_add"))) + 1;
  const json::value& costliest = profile.at(1).at("lines").at(0);
  EXPECT_EQ(costliest.at("line").to_number<std::size_t>(), line);
  EXPECT_EQ(costliest.at("calls").as_int64(), 128);
  EXPECT_THAT(output.err,
              HasSubstr("timing.mlu:" + std::to_string(line) + "  __bang_add, 128 calls"));
}

TEST_F(Timeline, TheProfileGivesTheTimeLostAtBarriers) {
  must({"run", "--profile", "--report", "report.json", "--", kernels, "waiting"});
  // Four cores take turns, so with barriers each waits for the three others.
  EXPECT_EQ(report().at("profile").at(0).at("barrier_share").to_number<double>(), 0);
  EXPECT_NEAR(report().at("profile").at(1).at("barrier_share").to_number<double>(), 0.75, 0.02);
}

TEST_F(Timeline, TheModelsHaveWavesOfTheirTransactions) {
  must({"run", "--board", "v2", "--waves", "a.fst", "--", sines});
  auto values = values_of("a.fst");
  EXPECT_EQ(values["bypass.busy"], (Words{"0", "1", "0", "1", "0"}));
  EXPECT_EQ(values["bus.owner"], (Words{"", "bypass", "", "bypass", "", "ew_add", ""}));
  EXPECT_EQ(values["cpu.irq"].size(), 7);
  EXPECT_EQ(std::stoull(values["registers.CONVERT_LENGTH"].back(), nullptr, 2), 1600);
  EXPECT_THAT(text_of("a.gtkw"), HasSubstr("-registers"));

  must({"run", "--board", "v2", "--waves", "b.vcd", "--waves-ops", "3", "--waves-scope", "bus",
        "--", sines});
  values = values_of("b.vcd");
  EXPECT_THAT(values["bus.owner"],
              AllOf(testing::Contains("ew_add"), Not(testing::Contains("bypass"))));
  EXPECT_FALSE(values.contains("cpu.irq"));

  EXPECT_THAT(
      cli({"run", "--board", "v2", "--waves", "b.vcd", "--waves-scope", "buss", "--", sines}).err,
      HasSubstr("did you mean 'bus'?"));

  must({"run", "--waves", "c.fst", "--", kernels, "overlap"});
  EXPECT_THAT(values_of("c.fst")["cluster0.core0.compute"],
              testing::Contains(testing::StartsWith("__bang_add timing.mlu:")));
}

}  // namespace
}  // namespace presil::test
