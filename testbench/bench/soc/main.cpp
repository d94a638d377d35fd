// The example's design on a board of the family "soc", with every check on.
#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "testbench/bench/soc/bare_scaler.h"
#include "testbench/bench/support/race.h"
#include "testbench/support/run.h"

namespace presil::bench {
namespace {

std::string output_of(const Words& arguments) {
  const Output output = test::presil(arguments);
  if (output.status != 0) throw std::runtime_error(output.err);
  return output.out;
}

void run() {
  const test::Scratch scratch;
  const std::string board = scratch.path("board.toml");
  output_of({"init", test::source("host/soc/examples/scaler.sv"), "-o", board});

  // The best of each: the driver's three figures, and the bare loop's.
  std::array<double, 3> presil_seconds{1e9, 1e9, 1e9};
  double bare_seconds = 1e9;
  for (int turn = 0; turn < 3; ++turn) {
    std::istringstream figures(
        output_of({"run", "--board", board, "--", test::built("tests/soc_bench_driver")}));
    for (double& best : presil_seconds) {
      double seconds = 0;
      figures >> seconds;
      best = std::min(best, seconds);
    }
    bare_seconds = std::min(bare_seconds, bare_scaler_seconds());
  }
  table("A user's design against the Verilated model alone", "bare loop");
  row("the driver waits for the interrupt", presil_seconds[0], bare_seconds, 0.8);
  row("the driver polls", presil_seconds[1], bare_seconds, 0.5);

  const auto start_on = [](const std::string& name) {
    return [name] { output_of({"run", "--board", name, "--", "true"}); };
  };
  const std::vector<double> starts = race({start_on(board), start_on("v1")});
  table("Fixed costs", "budget");
  row("a second's sleep on a settled design", presil_seconds[2], 0.010, 1);
  row("a run with an unchanged design", starts[0], starts[1] + 0.030, 1);
}

}  // namespace
}  // namespace presil::bench

int main() { presil::bench::run(); }
