// ./dev bench mlu-checks. It runs itself under `presil run`, with checks on and off in turns, and
// keeps each side's best.
#include <cnrt.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <sstream>

#include "testbench/bench/mlu/operands.h"
#include "testbench/bench/support/race.h"
#include "testbench/support/run.h"

namespace presil::bench {
namespace {

constexpr int rounds = 3;
constexpr std::size_t gibibyte = std::size_t{1} << 30;

struct Tensors {
  std::array<float*, 3> device{};
  int floats;

  explicit Tensors(std::size_t bytes) : floats(static_cast<int>(bytes / 3 / 4 / 4096 * 4096)) {
    for (float*& each : device) {
      CNRT_CHECK(cnrtMalloc(reinterpret_cast<void**>(&each), floats * sizeof(float)));
      if (&each != &device.back()) CNRT_CHECK(cnrtMemset(each, 0, floats * sizeof(float)));
    }
  }
  Tensors(const Tensors&) = delete;
  ~Tensors() {
    cnrtSyncDevice();
    for (float* each : device) cnrtFree(each);
  }
  void run(Whole which, int tile) const {
    launch_whole(which, device[2], device[0], device[1], floats, tile);
  }
};

void say(std::string_view table, std::string_view name, double figure) {
  fmt::print("{}\t{}\t{}\n", table, name, figure);
}

double best(const std::function<void()>& work) { return race({work}, 0.03)[0]; }

void measure_times() {
  const auto data = std::make_unique<Operands>();
  for (std::size_t i = 0; i < vector_names.size(); ++i) {
    constexpr int repeats = 400;
    say("builtins", vector_names.at(i),
        best([&] { launch_vector(static_cast<Vector>(i), data->device, data->gdram, repeats); }) /
            repeats);
  }

  for (std::size_t i = 0; i < matrix_names.size(); ++i) {
    constexpr int repeats = 20;
    say("builtins", matrix_names.at(i),
        best([&] { launch_matrix(static_cast<Matrix>(i), data->device, repeats); }) / repeats);
  }

  const Tensors large(96 << 20);
  const Tensors small(96 << 10);
  for (const auto& [which, name] : {std::pair{Whole::plain, "add"},
                                    {Whole::pipelined, "double-buffered add"},
                                    {Whole::strided, "add by columns"},
                                    {Whole::padded, "add over unwritten padding"}}) {
    for (const int tile : {8192, 250}) {
      say("kernels", fmt::format("{}, {}-byte tiles", name, 4 * tile),
          best([&] { large.run(which, tile); }));
    }
  }
  say("kernels", "add of 32 KiB, with its launch", best([&] { small.run(Whole::plain, 256); }));
  say("kernels", "320,000 adds of 128 bytes",
      best([&] { launch_small_builtins(data->device, 32, 10'000); }));

  say("calls", "cnrtMemcpy of 256 bytes",
      best([&] { cnrtMemcpy(data->gdram, data->host.data(), 256, cnrtMemcpyHostToDev); }));
  say("calls", "making and freeing three buffers of 48 KiB",
      best([] { const Tensors three(144 << 10); }));

  for (const auto& [which, name, accesses] :
       {std::tuple{Scalar::matmul, "matrix product", 64 * 64 * 129},
        {Scalar::histogram, "histogram", 4 * operand_floats},
        {Scalar::saxpy, "a * 3 + b", 3 * operand_floats}}) {
    for (const bool in_nram : {true, false}) {
      constexpr int repeats = 8;
      say("scalars", fmt::format("{} in {}", name, in_nram ? "NRAM" : "GDRAM"),
          best([&] { launch_scalar(which, data->device, in_nram, repeats); }) / repeats / accesses);
    }
  }
  const Tensors medium(12 << 20);
  say("scalars", "add of 4 MiB by 32 tasks, element by element",
      best([&] { medium.run(Whole::scalar, 1); }) / 3 / medium.floats);
}

void measure_memory(Whole which, int tile) {
  const Tensors tensors(gibibyte);
  tensors.run(which, tile);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  say("memory",
      fmt::format("{}, {}-byte tiles",
                  which == Whole::strided ? "add by columns" : "double-buffered add", 4 * tile),
      1024.0 * static_cast<double>(usage.ru_maxrss));
}

struct Result {
  std::string table;
  std::string name;
  std::array<double, 2> best{1e30, 1e30};  // checked, unchecked
};

void collect(std::vector<Result>& results, const std::vector<std::string>& arguments) {
  for (const int side : {0, 1}) {
    Command command{{test::built("bin/presil"), "run", "--check", side == 0 ? "on" : "off", "--",
                     test::built("bench/mlu-checks")},
                    {{"PRESIL_QUIET", "1"}}};
    command.argv.insert(command.argv.end(), arguments.begin(), arguments.end());
    const Output output = capture(command);
    if (output.status != 0 || !output.err.empty()) throw std::runtime_error(output.err);
    std::istringstream lines(output.out);
    for (std::string table, name, figure; std::getline(lines, table, '\t') &&
                                          std::getline(lines, name, '\t') &&
                                          std::getline(lines, figure);) {
      auto result = std::ranges::find_if(
          results, [&](const Result& each) { return each.table == table && each.name == name; });
      if (result == results.end()) result = results.insert(result, {table, name});
      result->best.at(side) = std::min(result->best.at(side), std::stod(figure));
    }
  }
}

void compare() {
  std::vector<Result> results;
  for (int round = 0; round < rounds; ++round) collect(results, {"times"});
  for (const auto& [which, tile] :
       {std::pair{"pipelined", "8192"}, {"pipelined", "25"}, {"strided", "8192"}}) {
    collect(results, {which, tile});
  }
  std::string last;
  for (const auto& [kind, name, best] : results) {
    const bool first = std::exchange(last, kind) != kind;
    if (kind == "memory") {
      if (first)
        fmt::print("\nPeak memory that the checks add, with 1 GiB of tensors (under 2 GiB)\n\n");
      fmt::print("{}: {:.0f} MiB, {}\n", name, (best[0] - best[1]) / (1 << 20),
                 best[0] - best[1] < 2.0 * gibibyte ? "met" : "MISSED");
    } else if (kind == "calls") {
      if (first) table("Checked cnrt calls, which protect each buffer from the host", "unchecked");
      row(name, best[0], best[1]);
    } else if (kind == "scalars") {
      if (first) table("Checked scalar code, all its time over its accesses", "the limit");
      row(name, best[0], 5e-9, 1);
    } else {
      if (first) {
        table(kind == "kernels" ? "Checked kernels on 32 cores and 96 MiB"
                                : "Checked builtins on 64 KiB",
              "unchecked");
      }
      row(name, best[0], best[1], 0.4);
    }
  }
}

}  // namespace
}  // namespace presil::bench

int main(int argc, char** argv) {
  using namespace presil::bench;
  if (argc == 1) compare();
  if (argc == 2) measure_times();
  if (argc == 3) {
    measure_memory(argv[1] == std::string_view("strided") ? Whole::strided : Whole::pipelined,
                   std::stoi(argv[2]));
  }
}
