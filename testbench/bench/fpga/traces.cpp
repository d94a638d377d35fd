// ./dev bench fpga-traces: what each output adds to a run, and how fast recordings are read.
#include <fcntl.h>
#include <fmt/core.h>

#include "testbench/bench/support/race.h"
#include "testbench/support/run.h"
#include "util/os/error.h"

namespace presil::bench {
namespace {

using Arguments = std::vector<std::string>;

struct Load {
  std::string name;
  Arguments command, program;
};

class Bench {
 public:
  // The baseline is the plain run, and then a copy of the file that the option wrote.
  void output(const Load& load, const Arguments& option) const {
    const auto times = race({presil({load.command, option, load.program}),
                             presil({load.command, load.program}), copy(option.back())},
                            0);
    row(fmt::format("{}, {}", load.name, option[0]), times[0], times[1] + times[2]);
  }

  // The baseline is the run that was recorded.
  void reading(const Load& load, const Arguments& command) const {
    const auto times = race({presil({command}), presil({load.command, load.program})}, 0);
    row(fmt::format("{}, {}", load.name, command[0]), times[0], times[1]);
  }

 private:
  [[nodiscard]] std::function<void()> run(const Arguments& argv) const {
    return [=, this] {
      const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
      if (wait_for(spawn({.argv = argv,
                          .directory = scratch_.path(),
                          .stdio = {-1, nowhere.get(), nowhere.get()}})) != 0) {
        throw Error("{} {} failed", argv[0], argv[1]);
      }
    };
  }

  [[nodiscard]] std::function<void()> presil(const std::vector<Arguments>& parts) const {
    Arguments argv{test::built("bin/presil")};
    for (const Arguments& part : parts) argv.insert(argv.end(), part.begin(), part.end());
    return run(argv);
  }

  [[nodiscard]] std::function<void()> copy(const std::string& file) const {
    return run({"cp", "--reflink=never", file, "copy"});
  }

  test::Scratch scratch_;
};

void all() {
  const Bench bench;
  const std::vector<Load> loads{{"20,000 small calls",
                                 {"run", "--board", "v2"},
                                 {"--", test::built("tests/endings"), "exit", "20000", "100"}},
                                {"random, to 2 M",
                                 {"random", "--board", "v2", "--engine", "model", "--count", "100",
                                  "--elements", "2000000"}}};
  for (const Load& load : loads) {
    table("An output, against the plain run and a copy of its file", "run and cp");
    for (const Arguments& option : std::vector<Arguments>{{"--report", "a.json"},
                                                          {"--digests", "--report", "a.json"},
                                                          {"--timeline", "a.json"},
                                                          {"--waves", "a.fst"},
                                                          {"--record", "a.rec"}}) {
      bench.output(load, option);
    }
    if (!load.program.empty()) bench.output(load, {"--log", "a.txt"});
    table("Reading that recording, against the plain run", "plain run");
    bench.reading(load, {"replay", "a.rec"});
    bench.reading(load, {"log", "a.rec"});
    bench.reading(load, {"diff", "a.rec", "a.rec"});
  }
}

}  // namespace
}  // namespace presil::bench

int main() { presil::bench::all(); }
