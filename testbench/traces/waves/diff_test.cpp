// presil diff, on waveforms.
#include <gmock/gmock.h>

#include <regex>

#include "testbench/support/run.h"

namespace presil::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Strings = std::vector<std::string>;

std::string vcd(const std::string& variables, const std::string& changes,
                const std::string& unit = "1ns", const std::string& scope = "top") {
  return "$timescale " + unit + " $end\n$scope module " + scope + " $end\n" + variables +
         "\n$upscope $end\n$enddefinitions $end\n" + changes + "\n";
}

const std::string two = "$var wire 1 ! clock $end $var wire 8 \" bus [7:0] $end";

class WaveDiff : public testing::Test {
 protected:
  Output diff(const std::string& a, const std::string& b, Strings options = {}) {
    scratch.write("a", a);
    scratch.write("b", b);
    options.insert(options.begin(), {built("bin/presil"), "diff"});
    options.insert(options.end(), {"a", "b"});
    return capture({.argv = options, .directory = scratch.path()});
  }

  // vcd2fst wants one statement a line.
  std::string as_fst(std::string text) {
    text = std::regex_replace(text, std::regex(R"((\$end|#\d+|[01]!|[br][\d.]+ [!"]) )"), "$1\n");
    EXPECT_EQ(capture({{"vcd2fst", scratch.write("in.vcd", text), scratch.path("out.fst")}}).status,
              0);
    return read_file(scratch.path("out.fst"));
  }

  Scratch scratch;
};

TEST_F(WaveDiff, GivesTheFirstDifferenceAndASummaryInAnyMixOfFormats) {
  const std::string a = vcd(two, "#0 0! b0 \" #5 1! #10 b10100101 \" #20 b1 \" #30 0! #40");
  const std::string b = vcd(two, "#0 0! b0 \" #5 1! #10 b10100100 \" #20 b11 \" #31 0! #40");
  for (const std::string& first : {a, as_fst(a)}) {
    for (const std::string& second : {b, as_fst(b)}) {
      const Output result = diff(first, second);
      EXPECT_EQ(result.status, 1);
      EXPECT_EQ(result.out,
                "first difference at 10 ns: top.bus\n"
                "  a: 0xa5\n"
                "  b: 0xa4\n"
                "2 of 2 signals differ up to 40 ns, first at:\n"
                "         10 ns  top.bus (2 times)\n"
                "         30 ns  top.clock (1 time)\n");
    }
    EXPECT_EQ(diff(first, a).out, "2 signals equal up to 40 ns\n");
  }
}

TEST_F(WaveDiff, InitialValuesThatDoNotLastAreListedApart) {
  const std::string a = vcd(two, "#0 0! b1 \" #5 b0 \" #10 1! #20");
  EXPECT_EQ(diff(a, vcd(two, "#0 0! b11 \" #5 b0 \" #11 1! #20")).out,
            "first difference at 10 ns: top.clock\n"
            "  a: 1\n"
            "  b: 0\n"
            "1 of 2 signals differs up to 20 ns, first at:\n"
            "         10 ns  top.clock (1 time)\n"
            "1 signal with another initial value:\n"
            "  top.bus\n");
  for (const char* changes : {"#0 0! b11 \" #5 b0 \" #10 1! #20", "#0 0! b11 \" #11 1! #20"}) {
    const Output result = diff(a, vcd(two, changes));
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.out, HasSubstr("first difference at 0 ns: top.bus"));
  }
}

TEST_F(WaveDiff, SeesThroughTimeScalesOrderGlitchesAndRepeats) {
  const std::string a = vcd(two, "#0 0! b0 \" #5 1! b11 \" #7");
  const std::string other = "$var reg 8 xy bus[8:1] $end $var wire 1 1 \\clock $end";
  EXPECT_EQ(
      diff(a, vcd(other, "#0 b00000000 xy 01 #13 01 #500 b1 xy 11 b11 xy #700", "10 ps")).status,
      0);
  EXPECT_THAT(diff(a, vcd(other, "#0 b0 xy 01 #499 11 #500 b11 xy #700", "10 ps")).out,
              HasSubstr("first difference at 4.99 ns: top.clock"));
}

TEST_F(WaveDiff, JoinsBusesThatAreSplitIntoBitsOrParts) {
  const std::string split =
      "$var wire 1 a v [0] $end $var wire 1 d v[3] $end "
      "$var wire 1 b v [1] $end $var wire 1 c v [2] $end";
  const std::string bits = vcd(split, "#0 1a 0b 0c 0d #1 xc");
  EXPECT_EQ(diff(bits, vcd("$var wire 4 ! v [3:0] $end", "#0 b1 ! #1 b0x01 !")).status, 0);
  EXPECT_EQ(diff(bits, vcd("$var wire 4 ! v [0:3] $end", "#0 b1000 ! #1 b10x0 !")).status, 0);
  EXPECT_EQ(diff(bits, vcd("$var wire 2 l v [1:0] $end $var wire 2 h v [3:2] $end",
                           "#0 b1 l b0 h #1 b0x h"))
                .status,
            0);
  EXPECT_THAT(diff(bits, vcd("$var wire 4 ! v [3:0] $end", "#0 b1 ! #1 b0z01 !")).out,
              HasSubstr("1 ns: top.v\n  a: 0b0x01\n  b: 0b0z01\n"));
  EXPECT_THAT(diff(bits, vcd("$var wire 4 ! v [4:1] $end", "#0 b1 ! #1 b0x01 !")).out,
              HasSubstr("top.v: bits [3:0] and [4:1]"));
  EXPECT_THAT(diff(bits, vcd("$var wire 5 ! v $end", "#0 b1 ! #1")).out,
              HasSubstr("top.v: 4 bits and 5 bits"));
}

TEST_F(WaveDiff, ComparesEachNameOfAnAlias) {
  const std::string joined = vcd("$var wire 1 ! p $end $var wire 1 ! q $end", "#0 0! #1 1!");
  const std::string apart = "$var wire 1 ! p $end $var wire 1 ? q $end";
  EXPECT_EQ(diff(joined, vcd(apart, "#0 0! 0? #1 1! 1?")).status, 0);
  EXPECT_THAT(
      diff(joined, vcd(apart, "#0 0! 0? #1 1!")).out,
      AllOf(HasSubstr("1 of 2 signals differs"), HasSubstr("top.q"), Not(HasSubstr("top.p"))));
}

TEST_F(WaveDiff, TellsNineStatesRealsStringsAndEventsApart) {
  const auto status = [&](const std::string& type, const std::string& a, const std::string& b) {
    const std::string variable = "$var " + type + " ! v $end";
    return diff(vcd(variable, "#0 " + a + " #9"), vcd(variable, "#0 " + b + " #9")).status;
  };
  EXPECT_EQ(status("wire 2", "bUH !", "buh !"), 0);
  EXPECT_EQ(status("wire 1", "h!", "1!"), 1);
  EXPECT_EQ(status("real 64", "r1500 !", "r1.5e3 !"), 0);
  EXPECT_EQ(status("real 64", "rnan !", "r-NaN !"), 0);
  EXPECT_EQ(status("real 64", "r0.3 !", "r0.30000000000000004 !"), 1);
  EXPECT_EQ(status("string 1", "sa\\040b !", "sa\\x20b !"), 0);
  EXPECT_EQ(status("string 1", "sa !", "sA !"), 1);
  EXPECT_EQ(status("event 1", "1! #3 1!", "1! #3 1!"), 0);
  EXPECT_EQ(status("event 1", "1! #3 1!", "1!"), 1);
  // A simulator prints 16 digits of what it would store whole in FST.
  const auto real = [](const std::string& value) {
    return vcd("$var real 64 ! v $end", "#0 r" + value + " ! #9");
  };
  EXPECT_EQ(diff(real("0.3"), as_fst(real("0.30000000000000004"))).status, 0);
  EXPECT_EQ(diff(real("0.3"), as_fst(real("0.3000000000000004"))).status, 1);
}

TEST_F(WaveDiff, SelectsAndIgnoresSignals) {
  const std::string lanes =
      "$var wire 1 ! a $end $scope module lane[0] $end $var wire 1 ? b $end $upscope $end";
  const std::string a = vcd(lanes, "#0 0! 0?");
  const std::string b = vcd(lanes, "#0 0! 1?");
  EXPECT_EQ(diff(a, b, {"--only", "top.a"}).status, 0);
  EXPECT_EQ(diff(a, b, {"--only", "top.a", "--only", "*.b"}).status, 1);
  EXPECT_EQ(diff(a, b, {"--ignore", "top.lane[0]"}).status, 0);
  EXPECT_EQ(diff(a, b, {"--only", "lane*"}).status, 1);
  EXPECT_EQ(diff(a, b, {"--ignore", "top.lane"}).status, 1);
  EXPECT_EQ(diff(a, b, {"--ignore", "top"}).status, 2);
  EXPECT_THAT(diff(a, b, {"--only", "top.a", "--only", "top.c"}).err,
              HasSubstr("no signal matches 'top.c'"));
  const std::string renamed = vcd(lanes, "#0 0! 0?", "1ns", "dut");
  EXPECT_THAT(diff(a, renamed).err,
              HasSubstr("no signal in common; their top scopes are top and dut"));
  EXPECT_EQ(diff(a, renamed, {"--root-a", "top", "--root-b", "dut"}).status, 0);
}

TEST_F(WaveDiff, AMissingSignalIsADifferenceUnlessOnlyCommonOnesCount) {
  const std::string a = vcd(two, "#0 0! b0 \"");
  const std::string b = vcd("$var wire 1 ! clock $end", "#0 0!");
  const Output result = diff(a, b);
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out, HasSubstr("1 signal only in a:\n  top.bus\n"));
  EXPECT_EQ(diff(a, b, {"--common"}).status, 0);
}

TEST_F(WaveDiff, ACutEmptyOrUnreadableFileIsNeverEqual) {
  const std::string whole = vcd(two, "#0\n$dumpvars\n0!\nb0 \"\n$end\n#5\n1!\n#10\nb101 \"\n#15");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    const std::string cut = whole.substr(0, size);
    ASSERT_NE(diff(whole, cut).status, 0) << cut;
    if (cut.ends_with('\n') || cut.ends_with("$end")) continue;
    ASSERT_EQ(diff(cut, cut).status, 2) << cut;
  }
  const std::string fst = as_fst(whole);
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "a is empty"},
      {vcd(two, ""), "a holds no values"},
      {fst.substr(0, fst.size() - 1), "cut short"},
      {"\x1F\x8B\x08", "gunzip"},
      {"\xFF\xFE$", "UTF-16"}};
  for (const auto& [text, words] : cases) {
    const Output result = diff(text, text);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr(words));
  }
  EXPECT_EQ(presil({"diff", scratch.path("absent"), scratch.path("absent")}).status, 2);
  EXPECT_EQ(presil({"diff", scratch.path(), scratch.path()}).status, 2);
  EXPECT_EQ(presil({"diff", "--no-such-option"}).status, 2);
}

TEST_F(WaveDiff, StreamsInConstantMemory) {
  // 200 MB from each of two pipes, with 150 MB of address space.
  const std::string head = scratch.write("head", vcd(two, "#0 0!"));
  const Output result = capture({{"bash", "-c", R"(
      waves() { cat "$1"; seq -f '#%.0f 1! b10101010 " 0! b10101011 " 1! b10101010 " 0! b10101011 " 1! b10101010 " 0! b1 "' 2000000; }
      exec 3< <(waves "$1") 4< <(waves "$1"); ulimit -v 150000; exec "$0" diff /dev/fd/3 /dev/fd/4)",
                                  built("bin/presil"), head}});
  EXPECT_EQ(result.out, "2 signals equal up to 2 ms\n") << result;
}

}  // namespace
}  // namespace presil::test
