// ./dev bench fpga: the FPGA boards through the host runtime, beside the machine's limits.
#include <fmt/format.h>
#include <sys/resource.h>

#include <cstdio>

#include "testbench/bench/support/race.h"
#include "testbench/support/run.h"
#include "util/os/error.h"

namespace presil::bench {
namespace {

using test::built;

constexpr std::array boards{"v1", "v2-int8", "kd"};

void must(const Command& command) {
  std::fflush(stdout);
  if (wait_for(spawn(command)) != 0) throw Error("{} failed", fmt::join(command.argv, " "));
}

void part(const std::string& board, const char* check, const char* name, double number = 0) {
  must(
      {.argv = {built("bin/presil"), "run", "--board", board, "--check", check, "--hang-after", "0",
                "--", built("tests/fpga_bench_" + board), board, name, fmt::format("{}", number)}});
}

void start_up() {
  table("Starting and ending a run, against 15 ms", "budget");
  const auto times =
      race({[] { must({.argv = {"true"}}); },
            [] { must({.argv = {built("bin/presil"), "run", "--board", "v1", "true"}}); },
            [] { part("v1", "on", "one"); }},
           1);
  row("added for a program that opens no device", times[1] - times[0], 0.015, 1);
  row("added for one that opens it", times[2] - times[0], 0.015, 1);
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  fmt::print("\nThe largest of these processes took {} MiB.\n", usage.ru_maxrss >> 10);
}

void all() {
  start_up();
  table("Small calls, checks on, against a bare trap for each access", "bare traps");
  for (const char* board : boards) part(board, "on", "traps");

  table("Against the simulated board (200 MHz, 128 bits), checks on", "board");
  const test::Run run = test::run({"--board", "v1"}, {built("examples/residual_add")});
  part("v1", "on", "real-time",
       static_cast<double>(run.operations.at("ew_add").at("cycles")) / 200e6);

  for (const auto& [check, target] : {std::pair{"off", 0.8}, {"on", 1.0 / 3}}) {
    const auto title = [&](const char* what) { return fmt::format("{}, checks {}", what, check); };
    table(title("Engine calls of 16 M elements"), "bare loop");
    for (const char* board : boards) part(board, check, "large", target);
    table(title("Other sizes"), "bare loop");
    for (const char* board : boards) part(board, check, "sizes", target < 0.5 ? target : 0);
    table(title("Copy in, flush, call, invalidate, copy out"), "plain memory");
    for (const char* board : boards) part(board, check, "round-trips");
    table(title("The runtime's kernels"), "plain memory");
    for (const char* board : {"v1", "v2-int8"}) part(board, check, "kernels");
    table(title("Cache operations"), "memcpy");
    part("v1", check, "cache", target);
    table(title("Buffers"), "mmap");
    part("v1", check, "allocations");
  }
  table("An output that is used again with no whole invalidate, checks on", "with one");
  part("v1", "on", "reuse");
  table("Activations, checks off", "bare loop");
  part("v1", "off", "activations");
  table("Growth, checks on: time a step, and peak memory", "a tenth");
  part("v1", "on", "growth");
}

}  // namespace
}  // namespace presil::bench

int main() { presil::bench::all(); }
