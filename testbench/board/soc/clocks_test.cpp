// A design with clocks of three frequencies.
#include <gmock/gmock.h>

#include <map>

#include "testbench/board/soc/soc_case.h"
#include "traces/waves/reader.h"

namespace presil::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class SocClocks : public testing::Test {
 protected:
  test::Run meter(const std::string& other_clocks, const Words& arguments,
                  const Words& options = {}, const std::string& board_mhz = "100") {
    const std::string board = scratch.write("board.toml", R"(
        name = "meter"
        family = "soc"
        clock_mhz = )" + board_mhz + R"(
        [[buffer]]
        name = "udmabuf0"
        size = 0x10_0000
        [[device]]
        name = "meter"
        address = 0xA000_0000
        size = 0x1000
        top = "clock_meter"
        rtl = [")" + source("testbench/board/soc/designs/clock_meter.sv") +
                                                              R"("]
        other_clocks = [)" + other_clocks + "]\n");
    return run_on_soc(Words{built("tests/soc_cases"), "meters_clocks"} + arguments, options, board);
  }

  static std::string rates(const std::string& core_mhz, const std::string& side_mhz) {
    return R"({ pin = "core_clk", buses = ["m_axi"], mhz = )" + core_mhz +
           R"( }, { pin = "side_pclk", mhz = )" + side_mhz + " }";
  }

  static std::string in_each_round(const std::string& counts) {
    std::string lines;
    for (int round = 0; round < 7; ++round) lines += counts + "\n";
    return lines + "done\n";
  }

  Scratch scratch;
};

// 6,000 cycles of 100 MHz are 60 us, and of 150 MHz 40 us.
TEST_F(SocClocks, EachHasTheCyclesThatItsFrequencyGives) {
  for (const auto& [board, core, side, counts] :
       {std::array{"100", "250", "30", "15000 1800"}, std::array{"100", "25", "148.5", "1500 8910"},
        std::array{"100", "100", "100", "6000 6000"},
        std::array{"150", "300", "50", "12000 2000"}}) {
    for (const char* stalls : {"0", "50"}) {
      const test::Run result = meter(rates(core, side), {"6000", "3"}, {"--stalls", stalls}, board);
      EXPECT_EQ(result.status, 0) << result;
      EXPECT_EQ(result.out, in_each_round(counts)) << core << ", " << side;
    }
  }
}

// Seven sleeps of a tenth of a second would be 70 million cycles.
TEST_F(SocClocks, WavesShowTheTrueEdgesAlsoAfterTimeWasSkipped) {
  const std::string file = scratch.path("w.vcd");
  const test::Run result = meter(rates("250", "40"), {"100", "100001"}, {"--waves", file});
  ASSERT_EQ(result.out, in_each_round("250 40")) << result;
  const std::map<std::string, std::uint64_t> periods_ps{{"clock_meter.clk", 10'000},
                                                        {"clock_meter.core_clk", 4000},
                                                        {"clock_meter.side_pclk", 25'000}};
  waves::Reader reader(file);
  std::map<std::string, waves::Signal> signals;
  for (const waves::Variable& variable : reader.header().variables) {
    signals[reader.header().path(variable)] = variable.signal;
  }
  std::uint64_t steps = 0;
  std::uint64_t last_ps = 0;
  for (; reader.step(); ++steps) {
    if (reader.changed().empty()) continue;  // the end of the file
    last_ps = reader.time();
    for (const auto& [name, period] : periods_ps) {
      if (last_ps < period) continue;
      const bool is_high = last_ps % period < period / 2;
      ASSERT_EQ(reader.value(signals.at(name)), is_high ? "1" : "0") << name << " at " << last_ps;
    }
  }
  EXPECT_GT(last_ps, 700'000'000'000);
  EXPECT_LT(steps, 100'000);
}

TEST_F(SocClocks, AWrongNameIsRefused) {
  const std::vector<std::array<std::string, 3>> cases{
      {R"({ pin = "cor_clk", mhz = 5 })", "'cor_clk'", "did you mean 'core_clk'"},
      {R"({ pin = "rst_n", mhz = 5 })", "'rst_n'", "not among the design's `clocks`"},
      {R"({ pin = "clk", mhz = 5, buses = ["m_axl"] })", "'m_axl'", "did you mean 'm_axi'"},
      {R"({ pin = "clk", mhz = 5 }, { pin = "clk", mhz = 6 })", "pin clk", "twice"},
      {rates("5", R"(6, buses = ["m_axi"])"), "bus m_axi", "twice"}};
  for (const auto& [clocks, name, why] : cases) {
    const test::Run result = meter(clocks, {"1", "1"});
    EXPECT_EQ(result.status, 125) << result;
    EXPECT_THAT(result.err, AllOf(HasSubstr(name), HasSubstr(why)));
  }
}

}  // namespace
}  // namespace presil::test
