// The control checks of `presil random`, on the designs of control_faults.cmake.
#include <boost/json/parse.hpp>
#include <regex>

#include "testbench/regress/suite_fixture.h"

namespace presil::test {
namespace {

using testing::ContainsRegex;

struct Fault {
  int number;
  std::string name;
  std::string finding;  // a regular expression
};

const std::vector<Fault> faults{
    {100, "AWrongResetValue", "CONVERT_LENGTH .0x418. reads 0x1 in the RTL and 0x0 in the model"},
    {101, "ABitStuckAtZero", "EW_RESULT_BASE_ADDR"},
    {102, "StrobesIgnored", "CONVERT_CMD"},
    {103, "OneStrobeServesTwoBytes", "check of strobes"},
    {104, "AnEmptyOffsetIsAnAlias", "other offsets.*CONVERT_LENGTH"},
    {105, "AnyByteStartsAnEngine", "no operation is running"},
    {106, "AWriteClearsTheInterrupt", "INTERRUPT .0x000. reads 0x0"},
    {107, "AReadClearsTheStatus", "HARDWARE_STATUS .0x050. reads 0x1 in"},
    {108, "OneRegisterReadsAsAnother", "EW_IMAGE1_BASE_ADDR"},
    {109, "AWrongRevision", "HARDWARE_STATUS .0x050. reads 0x2 in"},
    {110, "APollLosesTheInterrupt", "reads 0x0 in the RTL and 0x2 in the model from this poll on"},
    {111, "APollOfOneBitLosesTheOther", "0x8 in the model from this poll on"},
    {112, "AnotherReadClearsTheInterrupt", "INTERRUPT .0x000. reads 0x0"},
    {113, "ACommandClearsTheInterrupt", "INTERRUPT .0x000. reads"},
    {114, "AnEndClearsTheOtherBit", "INTERRUPT .0x000. reads 0x2 in the RTL and 0xa"},
    {115, "TheClearComesACycleLate", "INTERRUPT .0x000. reads 0x0"},
    {116, "APollSeesAnInterruptTwice", "INTERRUPT .0x000. reads 0x[2a] in"},
    {120, "ACommandIsDroppedWhileBusy",
     "hang: .*arvalid and m_axi_awvalid stay low|two commands.*did not write"},
    {121, "ACommandIsDroppedAtTheEnd", "hang: .*arvalid and m_axi_awvalid stay low"},
    {122, "AWaitingEngineEndsEarly", "did not write"},
    {123, "TheActivationIsNotLatched", "hang|elements differ"},
    {124, "ACounterRunsOverLongAfterAReset", "hang"},
    {130, "TheErrorBitSticks", "HARDWARE_STATUS .0x050. reads 0x100000001 in the RTL and 0x1 "},
    {131, "OnlyALastBeatCanFail", "HARDWARE_STATUS .0x050. reads 0x1 in"},
    {132, "ErrorsOfYAreMissed", "HARDWARE_STATUS .0x050. reads 0x1 in"},
    {133, "ASlaveErrorOnRIsMissed", "HARDWARE_STATUS .0x050. reads 0x1 in"},
    {134, "ADecodeErrorOnBIsMissed", "HARDWARE_STATUS .0x050. reads 0x1 in"},
    {135, "AGoodResponseHidesABadOne", "HARDWARE_STATUS .0x050. reads 0x1 in"},
    {136, "AFailedWriteNeverEnds", "error responses"},
    {125, "ALengthHasOnly16Bits", "rare operations"},
    {140, "ARegisterSurvivesAReset", "check of resets.*EW_COEFFICIENT"},
    {141, "AnInterruptSurvivesAReset", "irq_o is high at the end of reset"},
    {142, "TheStatusSurvivesAReset", "check of resets.*HARDWARE_STATUS"},
    {143, "TheMaximumSurvivesAReset", "check of resets.*SCALE_PARAMETER"},
    {144, "AWaitingCommandSurvivesAReset", "check of resets.*no operation is running"},
    {145, "OpenWritesSurviveAReset", "check of resets"},
    {146, "WriteDataSurviveAReset", "check of resets"},
};

class ControlFault : public InScratch, public testing::WithParamInterface<Fault> {};

TEST_P(ControlFault, IsFoundWithoutLockstep) {
  const Output output =
      cli({"random", "--board", "v2", "--engine", "rtl", "--rtl", faulty}, GetParam().number);
  EXPECT_EQ(output.status, 66);
  EXPECT_THAT(output.err, AllOf(ContainsRegex("operation [0-9]+.*cycle [0-9]+ .[0-9]+ ns."),
                                ContainsRegex(GetParam().finding)));
}

INSTANTIATE_TEST_SUITE_P(, ControlFault, testing::ValuesIn(faults),
                         [](const auto& fault) { return fault.param.name; });

class Control : public WithSuite {
 protected:
  [[nodiscard]] boost::json::value report(const Words& arguments) const {
    must(arguments + Words{"--digests", "--report", "report.json"});
    return boost::json::parse(text_of("report.json"));
  }

  // Of the bins of the control checks: how many there are, and how many were hit.
  static std::pair<int, int> count_bins(const boost::json::value& report) {
    const std::regex of_control("(registers|polls|overlaps|errors|resets): .*");
    std::pair<int, int> counts;
    for (const boost::json::value& bin : report.at("coverage").as_array()) {
      if (!std::regex_match(bin.at("name").as_string().c_str(), of_control)) continue;
      ++counts.first;
      counts.second += bin.at("hits") != 0 ? 1 : 0;
    }
    return counts;
  }
};

// Its line lags by 8 cycles; it refuses stray writes; a command clears its status.
TEST_F(Control, DesignsOfOtherMakesPass) {
  for (const int make : {200, 201, 202}) {
    must({"random", "--board", "v2", "--rtl", faulty, "--elements", "50"}, make);
  }
}

TEST_F(Control, ChecksHitTheirBinsAndLeaveTheOperationsAsTheyAre) {
  for (const char* board : {"v2", "v2-int8"}) {
    const Words random{"random", "--board", board, "--engine", "rtl", "--stalls", "30"};
    const boost::json::value with = report(random);
    const boost::json::value without = report(random + Words{"--no-control"});
    EXPECT_EQ(with.at("digests"), without.at("digests"));
    EXPECT_EQ(with.at("operations"), without.at("operations"));
    EXPECT_EQ(count_bins(with), std::pair(65, 65));
    EXPECT_EQ(count_bins(without), std::pair(65, 0));
  }
}

TEST_F(Control, ARecordingOfTheModelHasTheChecks) {
  must({"random", "--board", "v2", "--engine", "model", "--record", "a.rec"});
  EXPECT_THAT(must({"log", "a.rec", "--ops", "1"}).out, HasSubstr("control check 1 of seed 1"));
  const Words replay{"replay", "a.rec", "--engine", "rtl", "--rtl", faulty};
  EXPECT_THAT(must(replay).err, HasSubstr("cycles, as recorded"));
  EXPECT_THAT(cli(replay, 110).err, HasSubstr("from this poll on"));
}

TEST_F(Control, ASuiteLeadsToThePollThatLostTheInterrupt) {
  write_with_goldens(
      "[[test]]\nname = 'r'\nboards = 'v2'\nengines = 'rtl'\nrtl = 'faulty.so'\nrandom = 80\n"
      "elements = 50");
  const Output output = regress({}, 110);
  std::smatch headline;
  ASSERT_TRUE(
      std::regex_search(output.out, headline,
                        std::regex(R"(before operation (\d+), cycle \d+ \((\d+) ns\): INTERRUPT)")))
      << output;
  EXPECT_THAT(output.out, AllOf(HasSubstr("operation " + headline.str(1) + ", replayed alone"),
                                HasSubstr("u_registers.bypass_interrupt_q is the first")));
  EXPECT_THAT(text_of("out/tests/r.v2.rtl.1/waves.gtkw"),
              HasSubstr(" " + headline.str(2) + "000\n"));
}

TEST_F(Control, LockstepComparesEachReadOfAProgram) {
  const std::string program = built("tests/reads_back");
  const Words lockstep{"--engine", "lockstep", "--rtl", faulty};
  const Words run = Words{"run", "--board", "v2"} + lockstep + Words{"--", program};
  must({"run", "--board", "v2", "--record", "a.rec", "--", program});
  for (const Words& command : {run, Words{"replay", "a.rec"} + lockstep}) {
    must(command);
    must(command, 200);
    EXPECT_THAT(cli(command, 108).err, ContainsRegex("mismatch: .* ns.: EW_IMAGE1_BASE_ADDR"));
    EXPECT_THAT(cli(command, 109).err, ContainsRegex("mismatch: .* ns.: HARDWARE_STATUS"));
    EXPECT_THAT(cli(command, 117).err,
                ContainsRegex("mismatch: operation 1 .* cycle .*: SCALE_PARAMETER"));
  }
}

}  // namespace
}  // namespace presil::test
