// Whichever party is killed, the run ends, says why, and leaves nothing running.
#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <thread>

#include "testbench/board/run_case.h"
#include "util/os/process_tree.h"

namespace presil::test {
namespace {
using namespace std::chrono_literals;

// A run of a case that prints "ready PID". Every process of it holds the pipe of its output.
class LiveRun {
 public:
  explicit LiveRun(const std::string& name) {
    std::array<int, 2> ends{};
    EXPECT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
    output_ = Descriptor(ends[0]);
    const Descriptor written(ends[1]);
    presil =
        spawn({.argv = {built("bin/presil"), "run", "--board", "v1", "--report", path("report"),
                        "--record", path("run.rec"), built("tests/driver_cases"), name},
               .stdio = {-1, written.get(), written.get()}});
    while (!text.ends_with('\n') && read_more()) continue;
    program = std::stoi(text.substr(text.find(' ')));
    for (const pid_t child : children_of(presil)) {
      if (program_of(child) == "presil-board") board = child;
    }
  }

  [[nodiscard]] std::string path(const std::string& name) const { return scratch_.path(name); }

  // True once no process holds the pipe.
  bool has_ended() {
    while (read_more()) continue;
    return is_closed_;
  }

  pid_t presil = 0;
  pid_t program = 0;
  pid_t board = 0;
  std::string text;

 private:
  bool read_more() {
    pollfd waited{output_.get(), POLLIN};
    if (poll(&waited, 1, 60'000) != 1) return false;
    std::array<char, 4096> block{};
    const ssize_t got = read(output_.get(), block.data(), block.size());
    is_closed_ = got == 0;
    if (got > 0) text.append(block.data(), got);
    return got > 0;
  }

  Scratch scratch_;
  Descriptor output_;
  bool is_closed_ = false;
};

void expect_outputs(const LiveRun& run) {
  EXPECT_THAT(read_file(run.path("report")), HasSubstr(R"("name":"ew_add")"));
  const auto is_recording = [](const std::filesystem::directory_entry& file) {
    return file.path().filename().native().starts_with("run.rec") &&
           presil({"log", file.path()}).out.find("ew_add") != std::string::npos;
  };
  EXPECT_TRUE(std::ranges::any_of(std::filesystem::directory_iterator(run.path("")), is_recording));
}

TEST(Kills, OfTheProgram) {
  LiveRun run("works_for_ever");
  kill(run.program, SIGKILL);
  ASSERT_TRUE(run.has_ended()) << run.text;
  EXPECT_EQ(wait_for(run.presil), 128 + SIGKILL);
  expect_outputs(run);
}

TEST(Kills, OfTheBoard) {
  for (const int signal : {SIGKILL, SIGSEGV}) {
    LiveRun run("works_for_ever");
    ASSERT_NE(run.board, 0);
    kill(run.board, signal);
    ASSERT_TRUE(run.has_ended()) << run.text;
    EXPECT_EQ(wait_for(run.presil), 125);
    EXPECT_THAT(run.text,
                HasSubstr(fmt::format(
                    "the board's process has crashed or was killed, with signal {}", signal)));
    expect_outputs(run);
  }
}

TEST(Kills, OfPresil) {
  for (const int signal : {SIGKILL, SIGTERM}) {
    LiveRun run("works_for_ever");
    kill(run.presil, signal);
    EXPECT_TRUE(run.has_ended()) << run.text;
    EXPECT_EQ(wait_for(run.presil), 128 + signal);
  }
}

// How often the kernel has taken the process's threads off a processor.
std::uint64_t switches_of(pid_t process) {
  std::uint64_t sum = 0;
  for (const pid_t thread : threads_of(process)) {
    std::ifstream status(fmt::format("/proc/{}/task/{}/status", process, thread));
    for (std::string word; status >> word;) {
      std::uint64_t count = 0;
      if (word.ends_with("ctxt_switches:") && status >> count) sum += count;
    }
  }
  return sum;
}

bool is_asleep(pid_t process) {
  return read_file(fmt::format("/proc/{}/status", process)).find("State:\tS") != std::string::npos;
}

TEST(IdleBoard, SleepsAndNeverWakes) {
  LiveRun run("idles");
  ASSERT_NE(run.board, 0);
  for (int i = 0; i < 1000 && !is_asleep(run.board); ++i) std::this_thread::sleep_for(10ms);
  std::this_thread::sleep_for(200ms);
  const std::uint64_t before = switches_of(run.board);
  std::this_thread::sleep_for(1200ms);
  EXPECT_TRUE(is_asleep(run.board));
  EXPECT_GT(before, 0);
  EXPECT_EQ(switches_of(run.board), before);
  kill(run.program, SIGTERM);
  EXPECT_EQ(wait_for(run.presil), 128 + SIGTERM);
}

}  // namespace
}  // namespace presil::test
