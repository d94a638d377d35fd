// presil mutate, as a user runs it.
#include <boost/json/parse.hpp>
#include <map>

#include "testbench/mutate/gadget.h"

namespace presil::test {
namespace {

namespace json = boost::json;
using testing::ContainsRegex;

// From a report, by their changed lines.
class Reported {
 public:
  explicit Reported(const std::string& report) : whole(json::parse(report)) {
    for (const json::value& mutant : whole.at("mutants").as_array())
      by_line_[std::string(mutant.at("changed").as_string())] = mutant;
  }

  [[nodiscard]] std::string text(const std::string& changed, const char* key = "fate") const {
    if (!by_line_.contains(changed)) return "no such mutant";
    const json::value& value = by_line_.at(changed).at(key);
    return value.is_string() ? std::string(value.as_string()) : std::to_string(value.as_int64());
  }

  json::value whole;

 private:
  std::map<std::string, json::value> by_line_;
};

using Mutate = Gadget;

TEST_F(Mutate, TellsEachMutantsFateAndRepeatsOne) {
  const std::string goldens = text_of("s.golden.toml");
  std::filesystem::remove_all(scratch.path("presil-regress"));
  const Output output = cli({"mutate", "s.toml", "--report", "r.json"});
  ASSERT_EQ(output.status, 1) << output;
  const Reported mutants(text_of("r.json"));
  EXPECT_EQ(mutants.text("assign result=a - b;"), "caught");
  EXPECT_EQ(mutants.text("assign result=a - b;", "test"), "sum/board/rtl/1");
  EXPECT_EQ(mutants.text("8'h0C: prdata=1'b0?a:b;", "cause"), "data differ");
  EXPECT_EQ(mutants.text("8'h0C: prdata=1'b0?a:b;", "tests_run"), "1");  // only one reaches it
  EXPECT_EQ(mutants.text("assign pready=1'b0;", "cause").substr(0, 4), "hang");
  EXPECT_EQ(mutants.text("if ( paddr != 8'h00) a<=#1 pwdata;", "line"), "30");
  EXPECT_EQ(mutants.text("a<=#1 1;"), "survived");
  // A branch of a generate block, a parameter's branch, a module, and `ifdef.
  EXPECT_EQ(mutants.text("assign result=a + b;"), "not_elaborated");
  EXPECT_EQ(mutants.text("if (HAS_DIFFERENCE&&pwrite) prdata=a >> 1;"), "not_elaborated");
  EXPECT_EQ(mutants.text("assign z=x | y;"), "not_elaborated");
  EXPECT_EQ(mutants.text("prdata=a + b;"), "no such mutant");
  EXPECT_EQ(mutants.text("assign copy=0;"), "not_planted");
  EXPECT_EQ(mutants.whole.at("not_planted"), 1);
  const std::string tie = "8'h0C: prdata=a >= b?a:b;";
  const std::string id = mutants.text(tie, "id");
  EXPECT_THAT(output.out, HasSubstr("read.vh:3: " + id + " off by one\n" +
                                    "  - 8'h0C: prdata=a>b?a:b;\n  + " + tie + "\n"));
  EXPECT_EQ(text_of("s.golden.toml"), goldens);
  EXPECT_EQ(text_of("gadget.v"), read_file(source("testbench/mutate/gadget/gadget.v")));
  EXPECT_FALSE(exists("presil-regress"));

  const std::string again = must({"mutate", "s.toml", "--retry", "r.json", "--list"}).out;
  EXPECT_EQ(mutants.whole.at("survived"), count_of("\n  + ", again));

  const std::string unread = "default: prdata=b;";
  const std::string wrong = mutants.text("8'h0C: prdata=1'b0?a:b;", "id");
  scratch.write("s.equivalent.toml",
                "[[equivalent]]\nwhy = 'a tie'\nmutants = ['" + id + "', '" + wrong +
                    "', '0123456789 read.vh: gone']\n" +
                    "boards = ['gadget']\n[[equivalent]]\nwhy = 'w'\nboards = 'v2'\nmutants = '" +
                    mutants.text(unread, "id") + "'");
  const Output explained =
      must({"mutate", "s.toml", "--file", "read.vh", "--max-survivors", "5", "--report", "r.json"});
  EXPECT_EQ(Reported(text_of("r.json")).text(tie), "equivalent");
  EXPECT_EQ(Reported(text_of("r.json")).text(unread), "survived");
  EXPECT_THAT(explained.out, AllOf(HasSubstr("calls " + wrong + " equivalent, but larger/"),
                                   HasSubstr("lists 0123456789, whose line has changed"),
                                   Not(HasSubstr("gadget.v"))));

  const Output alone = must({"mutate", "s.toml", "--mutant", wrong});
  const std::size_t start = alone.out.find("PRESIL_MUTANT=");
  const std::string command = alone.out.substr(start, alone.out.find('\n', start) - start);
  EXPECT_EQ(in_scratch({"sh", "-c", command}).out, "0x00000003\n") << alone;
}

TEST_F(Mutate, EndsAMutantThatHangs) {
  scratch.write("use.sh",
                "(" + text_of("use.sh") + ") | grep -q -e 8$ -e 5$ || while :; do :; done");
  const std::string list = must({"mutate", "s.toml", "--list"}).out;
  const std::size_t place = list.rfind("gadget.v:", list.find("+ assign result=a - b;"));
  const Output output =
      must({"mutate", "s.toml", "--mutant", list.substr(list.find(' ', place) + 1, 10)});
  EXPECT_THAT(output.out, ContainsRegex("time limit\n  still running after [0-9](\\.[0-9]+)? s"));
}

TEST_F(Mutate, RefusesBadInputAndAFailingSuite) {
  const auto refusal = [&](const Words& options) {
    const Output output = cli(Words{"mutate", "s.toml"} + options);
    EXPECT_EQ(output.status, 125) << output;
    return output.err;
  };
  EXPECT_THAT(refusal({"--file", "none.v"}), HasSubstr("--file 'none.v' matches no file"));
  EXPECT_THAT(refusal({"--mutant", "12"}), HasSubstr("has no mutant 12"));
  EXPECT_THAT(refusal({"--retry", "s.toml"}), HasSubstr("s.toml is not a report"));
  EXPECT_THAT(refusal({"gadget.v"}), HasSubstr("board files name their sources"));
  EXPECT_THAT(refusal({"--report", "s.golden.toml"}), HasSubstr("is an input of this run"));
  scratch.write("e.toml", "[[equivalent]]\nwhy = 'w'\nmutants = ['gadget.v:3']\n");
  EXPECT_THAT(refusal({"--equivalent", "e.toml"}), HasSubstr("e.toml:3: "));
  scratch.write("use.sh", text_of("use.sh") + "exit 3\n");
  EXPECT_THAT(refusal({"--count", "1"}),
              AllOf(HasSubstr("must pass on the unchanged design"), HasSubstr("exit status 3")));
  std::filesystem::remove(scratch.path("s.golden.toml"));
  EXPECT_THAT(refusal({}), HasSubstr("presil regress s.toml --update"));
}

using MutateOwnRtl = InScratch;

TEST_F(MutateOwnRtl, TriesASampleOnAnFpgaBoard) {
  setenv("XDG_CACHE_HOME", built("cache").c_str(), 1);
  scratch.write("s.toml", "boards = 'v2'\n[[test]]\nname = 't'\nrandom = 100\nstalls = 30\n");
  EXPECT_THAT(cli({"mutate", "s.toml"}).err, HasSubstr("no test runs on RTL"));
  scratch.write("s.toml", "engines = 'rtl'\n" + text_of("s.toml"));
  must({"regress", "s.toml", "--update"});
  EXPECT_THAT(
      must({"mutate", "s.toml", "--file", "sequencer.sv", "--count", "5"}).out,
      ContainsRegex("5 of [0-9]+ mutants tried: [3-5] caught, [0-2] equivalent, 0 survived"));
}

TEST_F(MutateOwnRtl, FindsTheChipOfAProgram) {
  scratch.write("s.toml", "engines = 'rtl'\n[[test]]\nname = 't'\nprogram = ['" + kernels +
                              "', 'overlap']\n");
  const std::string list = must({"mutate", "s.toml", "--list"}).out;
  EXPECT_THAT(list, AllOf(HasSubstr("vector_walker.sv:"), Not(HasSubstr("sequencer.sv"))));
}

}  // namespace
}  // namespace presil::test
