// `presil random` on an MLU board, with the units of faulty_unit.cmake.
#include <boost/json/parse.hpp>

#include "testbench/regress/suite_fixture.h"

namespace presil::test {
namespace {

using testing::ContainsRegex;

const std::string faulty_unit = built("tests/rtl-faulty-unit.so");

struct Fault {
  int number;
  std::string name;
  std::string finding;  // a regular expression
};

const std::vector<Fault> faults{
    {1, "AFieldIsReadAfterItsHandshake", "elements differ"},
    {2, "AnOfferIsLostWithoutAGrant", "mismatch|hang"},
    {3, "AnOfferIsLostAtALastWrite", "mismatch|hang"},
    {4, "TheQueueOverflows", "push to a full queue"},
    {5, "TheNextInstructionStartsEarly", "mismatch"},
    {6, "APushThatMeetsAPopIsMiscounted", "push to a full queue|op_ready_o stays low"},
    {7, "DataAreTakenWithoutAGrant", "elements differ"},
    {8, "ABankIsUsedThatWasNotAskedFor", "elements differ"},
    {9, "AWriteIsWithdrawn", "w_valid_o changed while its request waited"},
    {10, "TheQueuesCountSurvivesAReset", "op_ready_o stays low"},
    {11, "BusySurvivesAReset", "no write has w_last_o high"},
    {12, "TheQueueSurvivesAReset", "is not 0 while no instruction is running"},
    {13, "ThePipelineSurvivesAReset", "w_valid_o is not 0 while no instruction is running"},
    {14, "AReadIsAskedForInReset", "a_banks_o is not 0 at the end of reset"},
    {15, "ACounterRunsOverLongAfterAReset", "past the destination"},
};

class VectorFault : public InScratch, public testing::WithParamInterface<Fault> {};

TEST_P(VectorFault, IsFoundByRandomInstructions) {
  const Output output = cli(
      {"random", "--board", "mlu370", "--engine", "rtl", "--stalls", "30", "--rtl", faulty_unit},
      GetParam().number);
  EXPECT_EQ(output.status, 66);
  EXPECT_THAT(output.err,
              AllOf(ContainsRegex("operation [0-9]+"), ContainsRegex(GetParam().finding)));
}

INSTANTIATE_TEST_SUITE_P(, VectorFault, testing::ValuesIn(faults),
                         [](const auto& fault) { return fault.param.name; });

using VectorRandom = WithSuite;

TEST_F(VectorRandom, ModelAndRtlGiveTheSameData) {
  for (const char* board : {"mlu270", "mlu370"}) {
    std::vector<boost::json::value> digests;
    for (const char* engine : {"model", "rtl"}) {
      must({"random", "--board", board, "--engine", engine, "--digests", "--report", "r.json"});
      digests.push_back(boost::json::parse(text_of("r.json")).at("digests"));
    }
    EXPECT_EQ(digests[0].at("data"), digests[1].at("data"));
    EXPECT_NE(digests[0].at("pins"), digests[1].at("pins"));
  }
}

TEST_F(VectorRandom, APlainRunScramblesTheBanksThatWereNotAskedFor) {
  const Words run{
      "run", "--engine", "lockstep", "--rtl", faulty_unit, "--", built("tests/mlu/unit"), "ragged"};
  must(run);
  EXPECT_THAT(cli(run, 8).err, HasSubstr("elements differ"));
}

TEST_F(VectorRandom, AFailureInASuiteGetsItsWaves) {
  std::filesystem::create_symlink(faulty_unit, scratch.path("unit.so"));
  write_with_goldens(
      "[[test]]\nname = 'r'\nboards = 'mlu370'\nengines = 'rtl'\nrandom = 20\nstalls = 30");
  must({"regress", "s.toml", "--out", "out", "--rtl", "unit.so"});
  EXPECT_THAT(regress({"--rtl", "unit.so"}, 9).out,
              AllOf(HasSubstr("protocol: 1 test"), HasSubstr("w_valid_o changed"),
                    ContainsRegex("waves of operation [0-9]+, from a second run\n")));
}

}  // namespace
}  // namespace presil::test
