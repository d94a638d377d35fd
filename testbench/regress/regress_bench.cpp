// Regressions, replay and recording, each through the presil program.
#include <fmt/format.h>

#include <chrono>
#include <stdexcept>

#include "testbench/bench/support/race.h"
#include "testbench/support/run.h"

namespace presil::bench {
namespace {

class Folder {
 public:
  void presil(Words arguments) const {
    arguments.insert(arguments.begin(), test::built("bin/presil"));
    const Output output = capture({.argv = arguments, .directory = scratch.path()});
    if (output.status != 0) throw std::runtime_error(output.out + output.err);
  }

  [[nodiscard]] double seconds(const Words& arguments) const {
    const auto start = std::chrono::steady_clock::now();
    presil(arguments);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  void write_suite(const std::string& test) const {
    scratch.write("s.toml", "[[test]]\nname = 't'\n" + test);
    presil({"regress", "s.toml", "--update"});
  }

  test::Scratch scratch;
};

const Words regress{"regress", "s.toml", "-j", "1"};

void rtl_regression(const Folder& folder) {
  struct Case {
    std::string name, test;
    Words command, program;
  };
  const std::string program = test::built("examples/residual_add");
  folder.presil({"run", "--board", "v2", "--record", "add.rec", "--", program});
  const std::vector<Case> cases{
      {"1,000 random operations",
       "boards = 'v2'\nrandom = 1000\nelements = 30000",
       {"random", "--board", "v2", "--count", "1000", "--elements", "30000"}},
      {"a program: two feeds and an add",
       "boards = 'v2'\nprogram = '" + program + "'",
       {"run", "--board", "v2"},
       {"--", program}},
      {"its recording", "recording = 'add.rec'", {"replay", "add.rec"}}};
  std::vector<std::array<double, 3>> times;
  for (const Case& it : cases) {
    folder.write_suite("engines = 'rtl'\n" + it.test);
    const Words alone = it.command + Words{"--engine", "rtl"};
    const std::vector<double> best =
        race({[&] { folder.presil(regress); }, [&] { folder.presil(alone + it.program); }}, 3);
    times.push_back(
        {best[0], best[1], folder.seconds(alone + Words{"--waves", "all.fst"} + it.program)});
  }
  table("An RTL regression with pin digests", "untraced, no runner");
  for (std::size_t i = 0; i < cases.size(); ++i) row(cases[i].name, times[i][0], times[i][1], 0.8);
  table("The same, against waves for each test", "--waves to FST");
  for (std::size_t i = 0; i < cases.size(); ++i) row(cases[i].name, times[i][0], times[i][2], 10);

  folder.presil(cases[0].command + Words{"--engine", "model", "--record", "long.rec"});
  table("The waves of the last of 1,000 operations", "tracing the whole run");
  row("replay --ops 1000", race({[&] {
        folder.presil({"replay", "long.rec", "--ops", "1000", "--waves", "last.fst"});
      }})[0],
      times[0][2], 100);
}

void runner_overhead(const Folder& folder) {
  fmt::print(
      "\n### The runner's own time, on tests of one operation\n\n"
      "| Tests | ms a test | ms without the runner | ms added | Target |\n|---|---|---|---|---|\n");
  for (const int tests : {200, 2000}) {
    folder.scratch.write(
        "s.toml",
        fmt::format("[[test]]\nname = 't'\nboards = 'v2'\nrandom = 1\nseeds = '1..{}'", tests));
    const double each = folder.seconds(regress + Words{"--update"}) / tests * 1e3;
    double alone = 0;
    constexpr int samples = 300;
    for (int seed = 1; seed <= samples; ++seed) {
      alone += folder.seconds({"random", "--board", "v2", "--engine", "model", "--count", "1",
                               "--seed", std::to_string(seed)}) /
               samples * 1e3;
    }
    fmt::print("| {} | {:.1f} | {:.1f} | {:.1f} | under 20{} |\n", tests, each, alone, each - alone,
               each - alone < 20 ? "" : " MISSED");
    std::fflush(stdout);
  }
}

void mutants(const Folder& folder) {
  folder.write_suite("boards = 'v2'\nengines = 'rtl'\nrandom = 200\nseeds = '1..20'\nstalls = 30");
  constexpr double target_seconds = 180;
  const double seconds =
      folder.seconds({"mutate", "s.toml", "--count", "100", "--max-survivors", "100"});
  fmt::print(
      "\n### presil mutate, with its build\n\n| Mutants | Seconds | Target |\n|---|---|---|\n"
      "| 100 | {:.0f} | under {}{} |\n",
      seconds, target_seconds, seconds < target_seconds ? "" : " MISSED");
}

void recording(const Folder& folder) {
  table("What a trace costs on the model", "the plain run");
  const std::string kernels = folder.scratch.path("vector_add");
  folder.presil({"cc", test::source("host/mlu/examples/vector_add.mlu"),
                 test::source("host/mlu/examples/main.cpp"), "-O2", "-o", kernels});
  const std::vector<std::pair<std::string, Words>> programs{
      {"FPGA, 20 adds", {"--board", "v2", "--", test::built("examples/residual_add"), "20"}},
      {"BANG C, two vector adds", {"--", kernels}}};
  for (const auto& [name, program] : programs) {
    for (const Words& option : std::vector<Words>{{"--record", "a.rec"},
                                                  {"--timeline", "a.json"},
                                                  {"--waves", "a.fst"},
                                                  {"--digests"}}) {
      const std::vector<double> best =
          race({[&] { folder.presil(Words{"run"} + option + program); },
                [&] { folder.presil(Words{"run"} + program); }});
      row(name + ", " + option[0], best[0], best[1]);
    }
  }
}

}  // namespace
}  // namespace presil::bench

int main() try {
  const presil::bench::Folder folder;
  presil::bench::rtl_regression(folder);
  presil::bench::recording(folder);
  presil::bench::runner_overhead(folder);
  presil::bench::mutants(folder);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
