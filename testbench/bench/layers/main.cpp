// ./dev bench layers: convolution, pooling and depthwise calls of the host runtime, beside oneDNN.
#include <fmt/format.h>

#include <cstdio>

#include "testbench/bench/support/race.h"
#include "testbench/support/run.h"
#include "util/os/error.h"

namespace presil::bench {
namespace {

void part(const std::string& board, const char* check, const char* name, const char* target) {
  std::fflush(stdout);
  // The baselines get them too, since the board's memory has them.
  const std::pair<const std::string, std::string> huge_pages{"GLIBC_TUNABLES",
                                                             "glibc.malloc.hugetlb=1"};
  const Command command{
      .argv = {test::built("bin/presil"), "run", "--board", board, "--check", check, "--",
               test::built("tests/layers_bench_" + board), name, target},
      .environment = {{"OMP_NUM_THREADS", "1"}, huge_pages}};
  if (wait_for(spawn(command)) != 0) throw Error("{} failed", fmt::join(command.argv, " "));
}

void all() {
  for (const std::string board : {"v1", "v2-int8"}) {
    for (const auto& [check, target] : {std::pair{"off", "0.7"}, {"on", "0.5"}}) {
      table(fmt::format("Convolution on {}, checks {}", board, check), "oneDNN int8");
      part(board, check, "convolution", target);
      table(fmt::format("Pooling and depthwise on {}, checks {}", board, check), "loop or oneDNN");
      part(board, check, "windows", "0.5");
    }
  }
}

}  // namespace
}  // namespace presil::bench

int main() { presil::bench::all(); }
