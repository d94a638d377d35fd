// The liberties that the bus takes, on a design with a bug for each.
#include "testbench/board/soc/soc_case.h"

namespace presil::test {
namespace {

enum class FoundBy { scrambling, any_run, stalls };

struct Bug {
  std::string name;
  FoundBy found_by;
  std::string words;  // of the finding, or else of the driver's complaint
};

// In the order of bug_e in pair_adder.sv, after None.
const std::vector<Bug> bugs{
    {"LateReadAddress", FoundBy::scrambling, "== address"},
    {"IgnoresStrobes", FoundBy::scrambling, "== mark"},
    {"LastWithoutValid", FoundBy::any_run, "words[8 + i]"},
    {"ResponseWithoutValid", FoundBy::scrambling, "done_with_both_responses"},
    {"MergesLanes", FoundBy::scrambling, "words[8 + i]"},
    {"UsesX", FoundBy::any_run, "== mark"},
    {"ApbWithoutSelect", FoundBy::scrambling, "apb[0] == 0"},
    {"ReservedCache", FoundBy::any_run, "m_arcache has the reserved value 0b0100"},
    {"WildExclusive", FoundBy::any_run, "m_arlock asks for an exclusive access of 16 bytes"},
    {"LateWriteAddress", FoundBy::stalls, "not true"},
    {"DataAfterAddress", FoundBy::stalls, "its data came before its address, as AXI allows"},
    {"LosesResponse", FoundBy::stalls, "the response before it waited for s_bready"},
    {"OverwritesReadData", FoundBy::stalls, "the response before it waited for s_rready"},
    {"DataWaitsForReady", FoundBy::stalls, "so m_wvalid must not wait for m_awready"},
    {"AddressWaitsForReady", FoundBy::stalls, "so m_awvalid must not wait for m_wready"},
    {"ValidWaitsForReady", FoundBy::stalls, "since the memory keeps m_arready"},
    {"TrustsReady", FoundBy::stalls, "m_arvalid fell before"},
    {"ReadsInOrder", FoundBy::stalls, "words[8 + i]"},
    {"WholeBursts", FoundBy::stalls, "words[8 + i]"},
    {"ResponsesInOrder", FoundBy::stalls, "done_with_both_responses"},
};

class FullBus : public testing::Test {
 protected:
  std::string board(const std::string& more_keys = "") {
    const std::string design = source("testbench/board/soc/designs/pair_adder.sv");
    return scratch.write("board.toml", R"(
        name = "pairs"
        family = "soc"
        clock_mhz = 100
        [[buffer]]
        name = "udmabuf0"
        size = 0x10_0000
        [[device]]
        name = "adder"
        address = 0xA000_0000
        size = 0x1000
        rtl = [")" + design + "\"]\n" + more_keys);
  }

  test::Run add(std::size_t bug, const Words& options, const std::string& more_keys = "") {
    const Words program{built("tests/soc_cases"), "adds_pairs", std::to_string(bug)};
    return run_on_soc(program, options + Words{"--time-limit", "120"}, board(more_keys));
  }

  Scratch scratch;
};

TEST_F(FullBus, PassesARightDesignFromAnyInitialState) {
  for (int seed = 1; seed <= 12; ++seed) {
    const Words options{"--stalls", std::to_string(seed * 7), "--seed", std::to_string(seed)};
    const auto result = add(0, options, "initial_values = \"random\"");
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_EQ(result.err, "final block of pair_adder\n");
  }
}

TEST_F(FullBus, FindsEachBugThatAPlainerBusMisses) {
  for (std::size_t i = 0; i < bugs.size(); ++i) {
    const Bug& bug = bugs[i];
    SCOPED_TRACE(bug.name);
    const bool needs_stalls = bug.found_by == FoundBy::stalls;
    const auto found = add(i + 1, needs_stalls ? Words{"--stalls", "30"} : Words{});
    EXPECT_NE(found.status, 0);
    EXPECT_THAT(found.out + found.err, HasSubstr(bug.words));
    if (bug.found_by == FoundBy::any_run) continue;
    const auto missed = add(i + 1, needs_stalls ? Words{} : Words{"--no-scramble"});
    EXPECT_EQ(missed.status, 0) << missed;
  }
}

TEST_F(FullBus, WarnsOfAnInterruptBeforeTheLastResponse) {
  const std::size_t interrupts_early = bugs.size() + 1;
  const auto result = add(interrupts_early, {"--strict"});
  EXPECT_EQ(result.status, 66);
  EXPECT_THAT(result.err, HasSubstr("before the last write of m has had its response"));
}

TEST_F(FullBus, GivesOneBitOfXBothValuesOverAFewSeeds) {
  const std::size_t uses_one_x = bugs.size() + 2;
  int passes = 0;
  for (int seed = 1; seed <= 12; ++seed) {
    passes += add(uses_one_x, {"--seed", std::to_string(seed)}).status == 0 ? 1 : 0;
  }
  EXPECT_THAT(passes, testing::AllOf(testing::Ge(2), testing::Le(10)));
}

TEST_F(FullBus, CountsAnAssertionAtTimeZero) {
  const auto result = add(0, {}, "parameters = [\"Ids=3\"]");
  EXPECT_THAT(result.kinds(), ElementsAre("protocol"));
  EXPECT_THAT(result.err, testing::ContainsRegex("pair_adder.sv:[0-9]+: .*needs two IDs"));
}

TEST_F(FullBus, SaysWhenBackPressureWasNeverTried) {
  const auto says_it = [&](const Words& options) {
    const Words program{built("tests/soc_cases"), "adds_pairs", "0"};
    setenv("XDG_CACHE_HOME", built("cache").c_str(), 1);
    const Output output =
        presil(Words{"run", "--board", board()} + options + Words{"--"} + program);
    return output.err.find("back-pressure on the RTL was never tried") != std::string::npos;
  };
  EXPECT_TRUE(says_it({}));
  EXPECT_FALSE(says_it({"--stalls", "10"}));
}

TEST_F(FullBus, GivesASuiteWithSeedsEveryBinOfEachPort) {
  setenv("XDG_CACHE_HOME", built("cache").c_str(), 1);
  const auto regress = [&](const std::string& keys) {
    const std::string suite =
        scratch.write("suite.toml", "boards = [\"" + board() + "\"]\nfull_coverage = true\n" +
                                        keys + "\n[[test]]\nname = \"pairs\"\nprogram = [\"" +
                                        built("tests/soc_cases") + "\", \"adds_pairs\", \"0\"]\n");
    return presil({"regress", suite, "--update", "--out", scratch.path("out")});
  };
  const Output seeded = regress("seeds = \"1..2\"");
  EXPECT_EQ(seeded.status, 0) << seeded;
  EXPECT_THAT(seeded.out, HasSubstr("19 of 19 bins"));
  const Output ideal = regress("");
  EXPECT_EQ(ideal.status, 1) << ideal;
  EXPECT_THAT(ideal.out, HasSubstr("bus adder.m: AWREADY waited for WVALID"));
}

}  // namespace
}  // namespace presil::test
