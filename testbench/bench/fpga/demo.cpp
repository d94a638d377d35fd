// The FPGA parts of ./dev demo: `fpga_demo EXAMPLE REPEATS`, or `fpga_demo finding`.
#include <fmt/core.h>

#include <chrono>

#include "testbench/support/run.h"

namespace {

using namespace presil::test;

int timed(const std::string& example, const std::string& repeats) {
  fmt::print("\n$ presil run --board v1 -- build/examples/{} {}\n", example, repeats);
  const auto start = std::chrono::steady_clock::now();
  const Run result = run({"--board", "v1"}, {built("examples/" + example), repeats});
  const std::chrono::duration<double, std::milli> real = std::chrono::steady_clock::now() - start;
  fmt::print("{}{}", result.out, result.err);
  for (const auto& [name, fields] : result.operations) {
    fmt::print("  {:<11} {:>5} operations, {:>10} cycles\n", name, fields.at("count"),
               fields.at("cycles"));
  }
  const double simulated_ms = static_cast<double>(result.simulated_ns) / 1e6;
  fmt::print(
      "{:.0f} ms on the simulated board took {:.0f} ms here: {:.1f} times real time, with checks "
      "on\n\n",
      simulated_ms, real.count(), simulated_ms / real.count());
  return result.status;
}

int finding() {
  fmt::print(
      "\nThis driver has a bug, which presil should name:\n"
      "$ presil run --board v1 -- build/examples/missing_flush\n");
  const Run result = run({"--board", "v1"}, {built("examples/missing_flush")});
  fmt::print("{}\n", result.err);
  return result.kinds() == std::vector<std::string>{"missing-flush"} ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) { return argc == 3 ? timed(argv[1], argv[2]) : finding(); }
