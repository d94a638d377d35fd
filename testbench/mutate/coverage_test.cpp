// Line and toggle coverage over a suite.
#include "testbench/mutate/gadget.h"

namespace presil::test {
namespace {

using SuiteCoverage = Gadget;

TEST_F(SuiteCoverage, MergesItsTestsIntoLcovAndThePage) {
  const Output output = must({"regress", "s.toml", "--rtl-coverage", "all.info"});
  EXPECT_THAT(output.out, testing::ContainsRegex("RTL line coverage .* toggle coverage"));
  const auto count_of_line = [&](const std::string& file, int line) {
    const std::string lcov = text_of(file);
    const std::string record = "\nDA:" + std::to_string(line) + ",";
    return std::stoi(lcov.substr(lcov.find(record, lcov.find("read.vh")) + record.size()));
  };
  EXPECT_GT(count_of_line("all.info", 2), 0);
  EXPECT_GT(count_of_line("all.info", 3), 0);
  // `a` is declared in line 14, and gets the value 5 in each of the two tests.
  EXPECT_THAT(text_of("all.info"), HasSubstr("BRDA:14,0,0,2\nBRDA:14,0,1,0\nBRDA:14,0,2,2\n"));
  const std::string page = text_of("presil-regress/report.html");
  EXPECT_THAT(page, HasSubstr("<td>a</td><td>31:3, 1</td>"));
  EXPECT_THAT(page, HasSubstr("<td>pready</td><td>all</td>"));  // it only takes its first value
  EXPECT_THAT(page, Not(HasSubstr("<td>penable</td>")));

  // The option may stand in the suite too.
  scratch.write("s.toml", "options = ['--rtl-coverage', 'own.info']\n" + text_of("s.toml"));
  must({"regress", "s.toml"});
  EXPECT_EQ(text_of("own.info"), text_of("all.info"));
  must({"regress", "s.toml", "--only", "sum"});
  EXPECT_EQ(count_of_line("own.info", 3), 0);
  EXPECT_THAT(text_of("presil-regress/report.html"), HasSubstr("prdata=a&#62;b?a:b;"));

  const Output refused = cli({"regress", "s.toml", "--rtl-coverage", "s.golden.toml"});
  EXPECT_THAT(refused.err, HasSubstr("is an input of this run"));
}

using Coverage = InScratch;

TEST_F(Coverage, NeedsADesignThatCounts) {
  scratch.write("s.toml", "boards = 'v2'\n[[test]]\nname = 't'\nrandom = 1\n");
  const Words command{"regress", "s.toml", "--rtl-coverage", "all.info"};
  EXPECT_THAT(cli(command).err, HasSubstr("needs a test on RTL"));
  scratch.write("s.toml", "engines = 'rtl'\n" + text_of("s.toml"));
  EXPECT_THAT(cli(command + Words{"--rtl", built("lib/rtl-fp16.so")}).err,
              HasSubstr("presil rtl build --coverage"));
  EXPECT_FALSE(exists("all.info"));
}

}  // namespace
}  // namespace presil::test
