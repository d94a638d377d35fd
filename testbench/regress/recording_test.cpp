// --record, `presil log` and `presil diff` of recordings.
#include "testbench/regress/fixture.h"

namespace presil::test {
namespace {

using testing::ContainsRegex;
using testing::StartsWith;

class Recording : public InScratch {
 protected:
  void record_random(const std::string& name, const Words& more = {}, int fault = 0) const {
    must(Words{"random", "--board", "v2", "--count", "8", "--engine", "rtl", "--record", name} +
             more,
         fault);
  }
};

TEST_F(Recording, TheLogShowsWhatTheDriverDid) {
  must({"run", "--board", "v2", "--record", "a.rec", "--", driver, "one_add"});
  const std::string log = must({"log", "a.rec"}).out;
  EXPECT_THAT(log, StartsWith("process 1: board v2, engine model"));
  EXPECT_THAT(log, ContainsRegex("write EW_CMD .*\n.* start operation 1 \\(ew_add: fp16 add\\).*\n"
                                 " +x: 1, 1, .*\n +y: 2, 2, "));
  EXPECT_THAT(log,
              ContainsRegex("finish operation 1 .*\n +output: 3, 3, .*\n.*INTERRUPT .* = 0x8"));
  EXPECT_THAT(log, testing::EndsWith("end, with status 0\n"));
  EXPECT_THAT(must({"log", "a.rec", "--brief"}).out, Not(HasSubstr("EW_CMD")));
}

TEST_F(Recording, TheLogOfAKernelHasItsInstructionsWithTheirLines) {
  must({"run", "--record", "a.rec", "--", kernels, "overlap"});
  const std::string log = must({"log", "a.rec"}).out;
  EXPECT_EQ(count_of("launch operation", log), 4);
  EXPECT_EQ(count_of("__memcpy_async, count 65536, 65536 DRAM bytes", log), 3 * 64);
  EXPECT_EQ(count_of("__bang_add, count 16384", log), 3 * 64 * 2);
  EXPECT_THAT(log, ContainsRegex("__bang_add, .* at timing.mlu:[0-9]+\n"));
  const Output replay = cli({"replay", "a.rec"});
  EXPECT_EQ(replay.status, 125);
  EXPECT_THAT(replay.err, HasSubstr("BANG C program, which cannot be replayed"));
}

TEST_F(Recording, IsCompressed) {
  must({"run", "--board", "v2", "--record", "a.rec", "--", built("examples/residual_add")});
  EXPECT_LT(text_of("a.rec").size(), 256 * 56 * 56 / 10);
}

TEST_F(Recording, ACutOneReadsUpToItsLastWholeRecordAndIsNeverEqual) {
  record_random("a.rec");
  const std::string whole = text_of("a.rec");
  const std::string log = must({"log", "a.rec"}).out;
  std::size_t before = 0;
  for (std::size_t size = 16; size < whole.size();
       size += std::max(1UL, (whole.size() - size) / 4)) {
    scratch.write("cut.rec", whole.substr(0, size));
    const Output cut = cli({"log", "cut.rec"});
    const std::size_t operations = count_of("finish operation", cut.out);
    EXPECT_EQ(cut.status, 125);
    EXPECT_THAT(cut.err, HasSubstr("cut short after " + std::to_string(operations)));
    EXPECT_TRUE(log.starts_with(cut.out)) << size;
    EXPECT_GE(operations, std::exchange(before, operations));
    EXPECT_EQ(cli({"diff", "cut.rec", "cut.rec"}).status, 2);
  }
  EXPECT_EQ(before, 8);
  EXPECT_THAT(cli({"replay", "cut.rec"}).err,
              AllOf(HasSubstr("replayed 8 operations"), HasSubstr("cut short")));
}

TEST_F(Recording, DamageAndOtherFilesAreNamed) {
  record_random("a.rec");
  const std::string whole = text_of("a.rec");
  const auto refusal = [&](const std::string& bytes) {
    scratch.write("bad.rec", bytes);
    const Output output = cli({"log", "bad.rec"});
    EXPECT_EQ(output.status, 125);
    EXPECT_EQ(cli({"replay", "bad.rec"}).status, 125);
    EXPECT_EQ(cli({"diff", "a.rec", "bad.rec"}).status, 2);
    return output.err;
  };
  const auto with_bit_flipped = [&](std::size_t at) {
    std::string bytes = whole;
    bytes[at] ^= 2;
    return bytes;
  };
  EXPECT_THAT(refusal(with_bit_flipped(100)), HasSubstr("a checksum is wrong"));
  EXPECT_THAT(refusal(with_bit_flipped(12)), HasSubstr("format 3, and this presil reads format 1"));
  EXPECT_THAT(refusal(whole + whole), HasSubstr("damaged"));
  EXPECT_THAT(refusal(""), HasSubstr("empty"));
  EXPECT_THAT(refusal("$timescale 1ns $end\n"), HasSubstr("not a recording"));
}

TEST_F(Recording, IsWholeAfterAnyEndingOfTheProgram) {
  for (const auto& [ending, status] :
       {std::pair("kill -KILL $$", 137), {"kill -SEGV $$", 139}, {"sleep 600", 124}}) {
    EXPECT_EQ(cli({"run", "--board", "v2", "--record", "a.rec", "--time-limit",
                   status == 124 ? "3" : "600", "--", "sh", "-c", std::string("\"$0\"; ") + ending,
                   sines})
                  .status,
              status);
    EXPECT_THAT(must({"log", "a.rec"}).out, HasSubstr("status " + std::to_string(status)));
    EXPECT_THAT(must({"replay", "a.rec"}).err, HasSubstr("replayed 3 operations"));
  }
  EXPECT_EQ(
      cli({"run", "--board", "v2", "--record", "a.rec", "--", driver, "wrong_interrupt"}).status,
      66);
  EXPECT_THAT(must({"replay", "a.rec"}).err, HasSubstr("replayed 1 operation"));
}

TEST_F(Recording, AKilledOrFailingPresilLeavesTheEarlierOne) {
  scratch.write("a.rec", "earlier");
  EXPECT_EQ(cli({"run", "--record", "a.rec", "--", sines}).status, 125);
  EXPECT_EQ(cli({"run", "--board", "v2", "--record", "a.rec", "--", "false"}).status, 1);
  const std::string script =
      R"("$0"; until [ -s a.rec.partial-$PPID ]; do sleep 0.1; done; kill -KILL $PPID)";
  EXPECT_EQ(
      cli({"run", "--board", "v2", "--record", "a.rec", "--", "sh", "-c", script, sines}).status,
      137);
  EXPECT_EQ(text_of("a.rec"), "earlier");
  EXPECT_THAT(in_scratch({"sh", "-c", R"("$0" log a.rec.partial-*)", built("bin/presil")}).out,
              HasSubstr("finish operation 3"));

  const Output full =
      in_scratch({"sh", "-c", R"(trap '' XFSZ; ulimit -f 200000; exec "$@")", "sh",
                  built("bin/presil"), "random", "--board", "v2", "--engine", "model", "--elements",
                  "4000000", "--count", "2000", "--record", "a.rec"});
  EXPECT_EQ(full.status, 125);
  EXPECT_THAT(full.err, HasSubstr("cannot write a.rec: File too large"));
  EXPECT_EQ(text_of("a.rec"), "earlier");
}

TEST_F(Recording, NoOutputReplacesAnInput) {
  record_random("a.rec");
  EXPECT_THAT(cli({"replay", "a.rec", "--record", "./a.rec"}).err, HasSubstr("already a file"));
  must({"replay", "a.rec"});
}

TEST_F(Recording, DiffNamesTheFirstDifference) {
  record_random("a.rec", {"--rtl", faulty, "--stalls", "0"});
  must({"replay", "a.rec", "--record", "model.rec"});
  EXPECT_EQ(must({"diff", "a.rec", "model.rec"}).out, "equal: 8 operations\n");

  record_random("fifth.rec", {"--rtl", faulty, "--stalls", "0"}, 2);
  const Output data = cli({"diff", "a.rec", "fifth.rec"});
  EXPECT_EQ(data.status, 1);
  EXPECT_THAT(data.out, AllOf(StartsWith("first difference, in outputs, at operation 5: element 0"),
                              Not(HasSubstr("timing"))));

  record_random("slow.rec", {"--stalls", "40"});
  EXPECT_THAT(
      cli({"diff", "a.rec", "slow.rec"}).out,
      AllOf(StartsWith("first difference, in timing, at operation 1"), Not(HasSubstr("outputs"))));
  must({"diff", "a.rec", "slow.rec", "--ignore-time"});
  EXPECT_EQ(cli({"diff", "fifth.rec", "slow.rec", "--ignore-time"}).status, 1);

  must({"replay", "a.rec", "--ops", "..6", "--record", "short.rec"});
  EXPECT_THAT(cli({"diff", "short.rec", "a.rec"}).out,
              AllOf(HasSubstr("short.rec has 6 operations"), HasSubstr("a.rec has 8 operations")));
  EXPECT_EQ(cli({"diff", "a.rec", "a.rec", "--only", "x"}).status, 2);
}

TEST_F(Recording, DiffOfKernels) {
  for (const char* name : {"a.rec", "b.rec"})
    must({"run", "--record", name, "--", kernels, "waiting"});
  must({"diff", "a.rec", "b.rec"});
  std::string board = must({"boards", "mlu370"}).out;
  scratch.write("slow.toml", board.replace(board.find("clock_mhz = 1000"), 16, "clock_mhz = 700"));
  must({"run", "--board", "slow.toml", "--record", "slow.rec", "--", kernels, "waiting"});
  EXPECT_THAT(cli({"diff", "a.rec", "slow.rec"}).out,
              AllOf(HasSubstr("differ in timing"), Not(HasSubstr("commands"))));
  must({"diff", "a.rec", "slow.rec", "--ignore-time"});
  must({"run", "--record", "other.rec", "--", kernels, "queues"});
  EXPECT_EQ(cli({"diff", "a.rec", "other.rec", "--ignore-time"}).status, 1);
}

TEST_F(Recording, RunsThatUsedNoDeviceAreNotEqual) {
  must({"run", "--board", "v2", "--record", "a.rec", "--", "true"});
  EXPECT_EQ(cli({"diff", "a.rec", "a.rec"}).status, 2);
  EXPECT_EQ(cli({"replay", "a.rec"}).status, 125);
}

}  // namespace
}  // namespace presil::test
