// presil diff on two VCD files, beside GTKWave's vcd2fst on one, and what --waves costs a run.
#include <fmt/core.h>

#include <fstream>
#include <random>

#include "testbench/bench/support/race.h"
#include "testbench/support/run.h"

namespace presil::test {
namespace {

using Strings = std::vector<std::string>;

std::function<void()> running(Strings command) {
  return [command = std::move(command)] {
    const Output output = capture({command});
    if (output.status != 0) throw std::runtime_error(output.out + output.err);
  };
}

// As a netlist dumps: many single bits, of which few change at a time.
void write_bits(const std::string& path, unsigned signals, unsigned changes, unsigned steps) {
  const auto code = [](unsigned i) {
    std::string text;
    for (++i; i != 0; i /= 94) text += static_cast<char>('!' + i % 94);
    return text;
  };
  std::ofstream file(path);
  file << "$timescale 1ps $end\n";
  for (unsigned i = 0; i < signals; ++i) {
    if (i % 100 == 0) file << "$scope module block" << i / 100 << " $end\n";
    file << "$var wire 1 " << code(i) << " net" << i << " $end\n";
    if (i % 100 == 99 || i + 1 == signals) file << "$upscope $end\n";
  }
  file << "$enddefinitions $end\n";
  std::mt19937 random(1);
  std::vector<bool> values(signals);
  for (unsigned step = 0; step < steps; ++step) {
    file << '#' << step * 500ULL << '\n';
    for (unsigned n = 0; n < (step == 0 ? signals : changes); ++n) {
      const unsigned i = step == 0 ? n : random() % signals;
      values[i].flip();
      file << (values[i] ? '1' : '0') << code(i) << '\n';
    }
  }
}

void run_all() {
  const Scratch scratch;
  const auto traced = [&](const Strings& options, const char* operations) {
    Strings command{built("bin/presil"), "run", "--board", "v2", "--engine", "rtl"};
    command.insert(command.end(), options.begin(), options.end());
    command.insert(command.end(), {"--", built("tests/endings"), "exit", operations, "16384"});
    return running(command);
  };
  const std::string a = scratch.path("a.vcd");
  const std::string b = scratch.path("b.vcd");
  const auto race_diff = [&](const std::string& name) {
    std::filesystem::copy_file(a, b, std::filesystem::copy_options::overwrite_existing);
    const auto times = bench::race({running({built("bin/presil"), "diff", a, b}),
                                    running({"vcd2fst", a, scratch.path("a.fst")})},
                                   1);
    bench::row(fmt::format("{}, {:.1f} MB", name, double(std::filesystem::file_size(a)) / 1e6),
               times[0], times[1], 1);
  };
  bench::table("presil diff on two VCD files, against vcd2fst on one", "vcd2fst");
  traced({"--waves", a}, "1")();
  race_diff("presil's RTL");
  traced({"--waves", a}, "20")();
  race_diff("presil's RTL");
  write_bits(a, 100'000, 500, 4'000);
  race_diff("100,000 single bits");
  write_bits(a, 8, 1, 3'000'000);
  race_diff("8 single bits");

  const std::string fst = scratch.path("w.fst");
  const auto times =
      bench::race({traced({}, "20"), traced({"--waves", fst}, "20"), traced({"--waves", a}, "20"),
                   traced({"--waves", fst, "--waves-scope", "m_axi_*"}, "20"),
                   traced({"--waves", fst, "--waves-ops", "20"}, "20"),
                   running({"vcd2fst", a, scratch.path("a.fst")})},
                  1);
  bench::table("20 operations on RTL with --waves", "untraced");
  bench::row("FST", times[1], times[0]);
  bench::row("VCD", times[2], times[0]);
  bench::row("FST of the memory port", times[3], times[0]);
  bench::row("FST of the last operation", times[4], times[0]);
  bench::table("That whole run with FST, against only converting its VCD", "vcd2fst");
  bench::row("FST", times[1], times[5], 1);
}

}  // namespace
}  // namespace presil::test

int main() { presil::test::run_all(); }
