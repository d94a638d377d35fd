// Three designs, each on a board of the family "soc", with every check on.
#include <Vbare.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "testbench/bench/soc/bare_add.h"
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

struct Design {
  std::string name;
  std::string source;
  std::size_t elements;  // as the driver takes them
  std::function<double()> bare_seconds;
};

// The best of each.
struct Seconds {
  double waits = 1e9;
  double polls = 1e9;
  double sleeps = 1e9;
  double bare = 1e9;
};

Seconds measure(const Design& design, const std::string& board) {
  output_of({"init", test::source(design.source), "-o", board});
  Seconds best;
  for (int turn = 0; turn < 3; ++turn) {
    std::istringstream figures(
        output_of({"run", "--board", board, "--", test::built("tests/soc_bench_driver"),
                   std::to_string(design.elements)}));
    for (double* figure : {&best.waits, &best.polls, &best.sleeps}) {
      double seconds = 0;
      figures >> seconds;
      *figure = std::min(*figure, seconds);
    }
    best.bare = std::min(best.bare, design.bare_seconds());
  }
  return best;
}

double bare_twenty_fpgas_seconds() {
  const Output output = capture({{test::built("tests/soc_bench_twenty_fpgas")}});
  if (output.status != 0) throw std::runtime_error(output.err);
  return std::stod(output.out);
}

void run() {
  const test::Scratch scratch;
  const std::vector<Design> designs{
      {"presil's FPGA design", "rtl/fpga.f", fpga_elements,
       [] { return bare_add_seconds<Vbare>(fpga_elements); }},
      {"twenty copies of it", "testbench/bench/soc/twenty_fpgas.f", twenty_fpgas_elements,
       bare_twenty_fpgas_seconds},
      {"the example's scaler", "host/soc/examples/scaler.sv", 0, bare_scaler_seconds}};
  std::string board;
  double sleep_seconds = 0;  // the longest
  table("A user's design against the Verilated model alone", "bare loop");
  for (const Design& design : designs) {
    board = scratch.path(std::to_string(design.elements) + ".toml");
    const Seconds seconds = measure(design, board);
    // The targets are for designs of some size.
    const bool has_targets = design.elements != 0;
    row(design.name + ", the driver waits", seconds.waits, seconds.bare, has_targets ? 0.8 : 0);
    row(design.name + ", the driver polls", seconds.polls, seconds.bare, has_targets ? 0.5 : 0);
    sleep_seconds = std::max(sleep_seconds, seconds.sleeps);
  }

  const auto start_on = [](const std::string& name) {
    return [name] { output_of({"run", "--board", name, "--", "true"}); };
  };
  const std::vector<double> starts = race({start_on(board), start_on("v1")});
  table("Fixed costs", "budget");
  row("a second's sleep on a settled design", sleep_seconds, 0.010, 1);
  row("a run with an unchanged design", starts[0], starts[1] + 0.030, 1);
}

}  // namespace
}  // namespace presil::bench

int main() { presil::bench::run(); }
