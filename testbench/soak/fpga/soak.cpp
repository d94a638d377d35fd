// soak_BOARD OPERATIONS [leak]: mixed operations from four threads, under presil. Fails if the
// program, the board or presil has more memory or mappings after them than half-way through. `leak`
// shows that it can.
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <list>
#include <string>
#include <thread>

#include "testbench/soak/fpga/worker.h"
#include "util/os/process_tree.h"

namespace {

constexpr int threads = 4;
constexpr int rounds = 10;
// What the C library's heaps and the kernel's page tables vary by.
constexpr long slack_kib = 1024;
constexpr long slack_mappings = 16;

struct Usage {
  long kib = 0;  // private memory, and page tables
  long mappings = 0;
};

Usage usage_of(pid_t process) {
  const std::string folder = "/proc/" + std::to_string(process);
  Usage usage;
  std::ifstream status(folder + "/status");
  for (std::string word; status >> word;) {
    if ((word == "RssAnon:" || word == "RssShmem:" || word == "VmPTE:") && status >> word) {
      usage.kib += std::stol(word);
    }
  }
  std::ifstream maps(folder + "/maps");
  for (std::string line; std::getline(maps, line);) ++usage.mappings;
  return usage;
}

pid_t find_board() {
  for (const pid_t sibling : presil::children_of(getppid())) {
    if (presil::program_of(sibling) == "presil-board") return sibling;
  }
  std::puts("presil has no board");
  std::exit(1);
}

bool is_steady(const char* who, Usage before, Usage after) {
  if (after.kib <= before.kib + slack_kib && after.mappings <= before.mappings + slack_mappings) {
    return true;
  }
  std::printf("%s grew by %ld KiB and %ld mappings\n", who, after.kib - before.kib,
              after.mappings - before.mappings);
  return false;
}

// Threads come and go, as a server's do.
void run_round(int round, long operations) {
  constexpr long shift = 25;  // operations of one thread
  std::vector<soak::Worker> workers;
  workers.reserve(threads);
  for (int i = 0; i < threads; ++i) workers.emplace_back(round * threads + i);
  for (long done = 0; done < operations; done += threads * shift) {
    std::array<std::jthread, threads> all;
    for (int i = 0; i < threads; ++i) {
      all[i] = std::jthread([&worker = workers[i]] {
        for (long n = 0; n < shift; ++n) worker.operate();
      });
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  const long each = std::stol(argv[1]) / rounds;
  paddle_mobile::fpga::open_device();
  std::list<std::string> leaked;
  std::array<Usage, rounds> program;
  std::array<Usage, rounds> board;
  std::array<Usage, rounds> presil;
  for (int round = 0; round < rounds; ++round) {
    run_round(round, each);
    if (argc > 2) leaked.emplace_back(2 * slack_kib << 10, 'x');
    program[round] = usage_of(getpid());
    board[round] = usage_of(find_board());
    presil[round] = usage_of(getppid());
    std::printf(
        "%8ld operations: the program has %ld KiB in %ld mappings, the board %ld KiB, presil %ld "
        "KiB\n",
        (round + 1) * each, program[round].kib, program[round].mappings, board[round].kib,
        presil[round].kib);
  }
  bool steady = is_steady("the program", program[rounds / 2 - 1], program.back());
  steady &= is_steady("the board", board[rounds / 2 - 1], board.back());
  steady &= is_steady("presil", presil[rounds / 2 - 1], presil.back());
  return steady ? 0 : 1;
}
