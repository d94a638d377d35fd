// ./dev bench mlu. It runs itself under `presil run --check off`, once for each generation, so
// every figure is of a compiled kernel launched through cnrt, with the timing model running.
#include <cnrt.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "testbench/bench/mlu/operands.h"
#include "testbench/bench/support/race.h"
#include "testbench/support/run.h"

namespace presil::bench {
namespace {

// Enough to hide the launch, and few enough that some turns go undisturbed on a busy machine.
int repeats_of(const std::function<void()>& work) {
  return 1 + static_cast<int>(400e-6 / race({work}, 0.005)[0]);
}

void vectors(Operands& data, bool mlu200) {
  table(mlu200 ? "MLU200 builtins on 64 KiB" : "MLU590 builtins on 64 KiB", "bare SIMD loop");
  for (std::size_t i = 0; i < vector_names.size(); ++i) {
    if (mlu200 && vector_calls.at(i).starts_with("FROM_300")) continue;
    const auto which = static_cast<Vector>(i);
    const int repeats =
        repeats_of([&] { bare_vector(which, data.host.data(), data.host_gdram.data()); });
    const auto bare = [&] {
      for (int k = 0; k < repeats; ++k)
        bare_vector(which, data.host.data(), data.host_gdram.data());
    };
    const std::vector<double> times =
        race({[&] { launch_vector(which, data.device, data.gdram, repeats); }, bare}, 0.15);
    row(vector_names.at(i), times[0] / repeats, times[1] / repeats,
        mlu200 ? 0.4
               : (which >= Vector::sqrt_float && which < Vector::atomic_add_float ? 0.5 : 0.7));
  }
}

void matrices(const Operands& data) {
  table("Matrix builtins", "oneDNN or Eigen");
  for (std::size_t i = 0; i < matrix_names.size(); ++i) {
    const auto which = static_cast<Matrix>(i);
    const int repeats = 4 * repeats_of([&] { bare_matrix(which, data.host.data()); });
    const auto bare = [&] {
      for (int k = 0; k < repeats; ++k) bare_matrix(which, data.host.data());
    };
    const std::vector<double> times =
        race({[&] { launch_matrix(which, data.device, repeats); }, bare});
    row(matrix_names.at(i), times[0] / repeats, times[1] / repeats, 0.5);
  }
}

void scalars(Operands& data) {
  table("Scalar kernel code", "the same source, native");
  for (const auto& [which, name] : {std::pair{Scalar::matmul, "matrix product"},
                                    {Scalar::histogram, "histogram"},
                                    {Scalar::collatz, "Collatz steps"},
                                    {Scalar::saxpy, "a * 3 + b"}}) {
    const int repeats = repeats_of([&] { bare_scalar(which, data.host.data()); });
    const std::vector<double> times =
        race({[&] { launch_scalar(which, data.device, true, repeats); },
              [&] { launch_scalar(which, data.device, false, repeats); },
              [&] {
                for (int k = 0; k < repeats; ++k) bare_scalar(which, data.host.data());
              }});
    row(fmt::format("{} in NRAM", name), times[0] / repeats, times[2] / repeats, 1.0 / 3);
    row(fmt::format("{} in GDRAM", name), times[1] / repeats, times[2] / repeats, 1.0 / 3);
  }
}

void host_calls() {
  constexpr std::size_t bytes = 64 << 20;
  constexpr int count = 100'000;
  std::vector<float> from(bytes / 4, 1.5F);
  std::vector<float> to(bytes / 4);
  void* device = nullptr;
  CNRT_CHECK(cnrtMalloc(&device, bytes));
  table("cnrt and printf", "the C library");
  const auto compare = [](const char* name, const std::vector<double>& times, double each = 1) {
    row(name, times[0] / each, times[1] / each, 0.5);
  };
  compare("cnrtMemcpy of 64 MiB",
          race({[&] { cnrtMemcpy(device, from.data(), bytes, cnrtMemcpyHostToDev); },
                [&] { std::ranges::copy(from, to.begin()); }}));
  compare("cnrtMalloc, cnrtMemset and cnrtFree of 64 MiB",
          race({[&] {
                  cnrtFree(device);
                  cnrtMalloc(&device, bytes);
                  cnrtMemset(device, 1, bytes);
                },
                [&] { to = std::vector<float>(bytes / 4, 1); }}));
  cnrtFree(device);

  std::fflush(stdout);
  const int out = dup(STDOUT_FILENO);
  dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
  const std::vector<double> printing = race({[] { launch_printing(count); },
                                             [] {
                                               for (int i = 0; i < count; ++i)
                                                 std::printf("%d %f\n", i, 1.5 * i);
                                             }});
  std::fflush(stdout);
  dup2(out, STDOUT_FILENO);
  compare("a kernel's printf", printing, count);
}

void overheads(const Operands& data) {
  constexpr int calls = 320'000;
  table("A 128-byte __bang_add", "one SystemC wait");
  const std::vector<double> small = race(
      {[&] { launch_small_builtins(data.device, 1, calls); },
       [&] { launch_small_builtins(data.device, 32, calls / 32); }, [] { systemc_waits(calls); }},
      0.5);
  row("on 1 core", small[0] / calls, small[2] / calls, 1);
  row("on 32 cores", small[1] / calls, small[2] / calls, 1);

  const test::Scratch scratch;
  const auto compile = [&](const char* file) {
    return [&, file] {
      if (test::presil({"cc", "-c", test::source(file), "-o", scratch.path("k.o")}).status != 0)
        std::abort();
    };
  };
  table("Launching and compiling", "the limit");
  row("a launch of one empty task", race({[] { launch_empty(1); }})[0], 1e-5, 1);
  row("65,536 empty Block tasks", race({[] { launch_empty(65536); }})[0], 0.1, 1);
  row("compile vector_add.mlu", race({compile("host/mlu/examples/vector_add.mlu")})[0], 3, 1);
  row("compile execution.mlu (12 kernels)",
      race({compile("testbench/mlu/programs/execution.mlu")})[0], 3, 1);
}

}  // namespace
}  // namespace presil::bench

int main(int argc, char** argv) {
  using namespace presil;
  if (argc == 1) {
    for (const char* board : {"mlu590", "mlu270"}) {
      const Command command{{test::built("bin/presil"), "run", "--board", board, "--check", "off",
                             "--", test::built("bench/mlu"), board},
                            {{"PRESIL_QUIET", "1"}, {"OMP_NUM_THREADS", "1"}}};
      if (const int status = wait_for(spawn(command)); status != 0) return status;
    }
    return 0;
  }
  const auto data = std::make_unique<bench::Operands>();
  const bool mlu200 = argv[1] == std::string_view("mlu270");
  bench::vectors(*data, mlu200);
  if (mlu200) return 0;
  bench::matrices(*data);
  bench::scalars(*data);
  bench::host_calls();
  bench::overheads(*data);
}
