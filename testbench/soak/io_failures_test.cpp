// A full disk, an unwritable output or a kill gives a clear error, and damages no earlier file.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "testbench/support/run.h"

namespace presil::test {
namespace {

using testing::AnyOf;
using testing::HasSubstr;

struct Writer {
  std::string name;
  std::string file;
  std::string earlier;  // makes the file
  std::string later;    // replaces it by a larger one
};

Writer of_random(const std::string& name, const std::string& option, const std::string& file,
                 const std::string& more = "--engine model --count 300") {
  const std::string command = fmt::format("presil random --board v2 {} {} ", option, file);
  return {name, file, command + "--count 1 --seed 2", command + more};
}

std::string suite(int operations) {
  return fmt::format(
      "printf '[[test]]\\nname = \"a\"\\nboards = \"v2\"\\nrandom = {}\\nseeds = 3\\n"
      "elements = 8' > ../s.toml && sed -i '1i golden = \"disk/golden.toml\"' ../s.toml && "
      "presil regress ../s.toml --update --out ",
      operations);
}

const std::vector<Writer> writers{
    of_random("Recording", "--record", "run.rec"),
    of_random("Timeline", "--timeline", "run.json"),
    of_random("Report", "--digests --report", "report.json"),
    of_random("ModelVcd", "--waves", "run.vcd"),
    of_random("RtlVcd", "--waves", "run.vcd", "--count 2"),
    of_random("RtlFst", "--waves", "run.fst", "--count 4"),
    {"Golden", "golden.toml", suite(1) + "../out", suite(900) + "../out"},
    {"GoldenBesideResults", "golden.toml", suite(1) + "../out", suite(900) + "out"}};

class IoFailure : public testing::TestWithParam<Writer> {
 protected:
  void SetUp() override {
    ASSERT_EQ(
        sh("mkdir -p ../earlier && " + writer.earlier + " && cp " + writer.file + " ../earlier")
            .status,
        0);
    ASSERT_EQ(sh(writer.later).status, 0);
    earlier = read_file(scratch.path("earlier/" + writer.file));
    later = read_file(scratch.path("disk/" + writer.file));
    ASSERT_NE(earlier, later);
  }

  // In the folder "disk". With `mounts`, in a namespace of its own.
  [[nodiscard]] Output sh(const std::string& script, bool mounts = false) const {
    std::vector<std::string> argv{"bash", "-c", "PATH=$0:$PATH; mkdir -p disk; cd disk\n" + script,
                                  built("bin")};
    if (mounts) argv.insert(argv.begin(), {"unshare", "--map-root-user", "--mount"});
    return capture({.argv = argv, .directory = scratch.path()});
  }

  // FST holds the date, so only its size repeats.
  [[nodiscard]] bool is_later(const std::string& text) const {
    return writer.file.ends_with(".fst") ? text.size() == later.size() : text == later;
  }

  // Runs the later command on a disk of 4 MiB that holds the earlier file, after `trouble`.
  [[nodiscard]] std::pair<Output, std::string> on_small_disk(const std::string& trouble) const {
    const Output output =
        sh(fmt::format(
               "mount -t tmpfs -o size=4m small . && cd ../disk && cp ../earlier/{0} . && {1}\n"
               "{2}; status=$?; cp {0} ../left; ls -R | grep partial; exit $status",
               writer.file, trouble, writer.later),
           true);
    EXPECT_THAT(output.out, testing::Not(testing::ContainsRegex("\n[^ ]*partial")));
    return {output, read_file(scratch.path("left"))};
  }

  const Writer& writer = GetParam();
  Scratch scratch;
  std::string earlier, later;
};

TEST_P(IoFailure, AFullOrReadOnlyDisk) {
  if (sh("mount -t tmpfs small .", true).status != 0) GTEST_SKIP() << "this user may not mount";
  int refusals = 0;
  for (const int free_kib : {0, 4, 8, 16, 32, 64, 256, 3000}) {
    const auto [output, left] = on_small_disk(fmt::format(
        "{{ cat /dev/zero > filler; truncate -s -{}K filler; }} 2> /dev/null", free_kib));
    SCOPED_TRACE(testing::Message() << free_kib << " KiB free: " << output);
    if (output.status == 0) {
      EXPECT_TRUE(is_later(left));
      continue;
    }
    ++refusals;
    EXPECT_THAT(output.out + output.err, AnyOf(HasSubstr("No space left"), HasSubstr("disk full")));
    EXPECT_TRUE(left == earlier || (output.status == 125 && is_later(left)));
  }
  EXPECT_GT(refusals, 0);

  const auto [output, left] = on_small_disk("mount -o remount,ro,bind .");
  EXPECT_EQ(output.status, 125);
  EXPECT_THAT(output.err, testing::AllOf(HasSubstr(writer.file), HasSubstr("Read-only")));
  EXPECT_TRUE(left == earlier);
}

// The moments differ from run to run, and what is expected holds at each.
TEST_P(IoFailure, AKillAtAnyMoment) {
  std::mt19937 random(1);
  for (int round = 0; round < 24; ++round) {
    const Output output = sh(fmt::format(
        "cp ../earlier/{0} .; set -m; {{ {1}; }} & sleep 0.{2:03}; kill -KILL -- -$!; wait $!",
        writer.file, writer.later, random() % (4 << round % 6)));
    const std::string left = read_file(scratch.path("disk/" + writer.file));
    EXPECT_TRUE(left == earlier || is_later(left)) << output;
  }
  EXPECT_EQ(sh(writer.later).status, 0);
  EXPECT_TRUE(is_later(read_file(scratch.path("disk/" + writer.file))));
}

INSTANTIATE_TEST_SUITE_P(Of, IoFailure, testing::ValuesIn(writers),
                         [](const auto& info) { return info.param.name; });

TEST(IoFailures, AnInterruptedRunLeavesItsRecordingBesideTheEarlierOne) {
  for (const std::string victim : {"-TERM $PPID", "-HUP $PPID", "-KILL $$", "-INT $$"}) {
    const Scratch scratch;
    const std::string path = scratch.write("run.rec", "earlier");
    const Output output =
        presil({"run", "--board", "v2", "--record", path, "--", "sh", "-c",
                "\"$0\"; kill " + victim + "; exec sleep 60", built("examples/sines-v2")});
    EXPECT_GT(output.status, 128) << output;
    EXPECT_EQ(read_file(path), "earlier");
    const std::size_t at = output.err.find(path + ".partial-");
    ASSERT_NE(at, std::string::npos) << output;
    EXPECT_THAT(presil({"replay", output.err.substr(at, output.err.find('\n', at) - at)}).err,
                HasSubstr("replayed 3 operations"));
  }
}

TEST(IoFailures, ALimitOnFileSizeAndAFullStandardOutputAreNamed) {
  const Scratch scratch;
  scratch.write("s.toml", "[[test]]\nname = 'a'\nboards = 'v2'\nrandom = 1\n");
  const auto sh = [&](const std::string& script) {
    return capture(
        {.argv = {"bash", "-c", script, built("bin/presil")}, .directory = scratch.path()});
  };
  ASSERT_EQ(sh("\"$0\" random --board v2 --record a.rec").status, 0);
  const Output limited = sh("ulimit -f 1; \"$0\" log a.rec > log.txt");
  EXPECT_EQ(limited.status, 125);
  EXPECT_THAT(limited.err, HasSubstr("File too large"));
  for (const std::string command :
       {"boards", "log a.rec", "diff a.rec a.rec", "--help", "run --help",
        "regress s.toml --update", "regress s.toml --list"}) {
    const Output full = sh("\"$0\" " + command + " > /dev/full");
    EXPECT_EQ(full.status, command.starts_with("diff") ? 2 : 125) << command;
    EXPECT_THAT(full.err, HasSubstr("No space left")) << command;
  }
}

}  // namespace
}  // namespace presil::test
