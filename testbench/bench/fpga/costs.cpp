#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <chrono>
#include <csignal>
#include <random>
#include <thread>

#include "testbench/bench/fpga/parts.h"
#include "testbench/bench/fpga/work.h"
#include "testbench/bench/support/race.h"

// The C library's own, which presil does not wrap.
extern "C" int __sigaction(int signal, const struct sigaction* action, struct sigaction* previous);

namespace presil::bench {
namespace {

namespace fpga = paddle_mobile::fpga;

constexpr int batch = 100;

// The fence keeps each access apart from the next, so that it traps by itself.
void stores(uint64_t* place) {
  for (uint64_t i = 0; i < batch; ++i) {
    __asm__ volatile("mov %%rax, (%%rdi); sfence" : : "a"(i), "D"(place));
  }
}

void loads(uint64_t* place) {
  for (int i = 0; i < batch; ++i) {
    __asm__ volatile("mov (%%rdi), %%rax; sfence" : : "D"(place) : "rax");
  }
}

// Its handler only steps over the store.
void bare_traps() {
  static void* const closed = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  struct sigaction action{};
  struct sigaction presils{};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int, siginfo_t*, void* context) {
    static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP] += 3;
  };
  __sigaction(SIGSEGV, &action, &presils);
  stores(static_cast<uint64_t*>(closed));
  __sigaction(SIGSEGV, &presils, nullptr);
}

void against_traps(const std::string& name, int traps, const std::function<void()>& work,
                   int repeats = 1, double target = 0) {
  const auto times = race({work, bare_traps}, 0.15);
  row(name, times[0] / repeats, times[1] / batch * traps, target);
}

// Times a tenth of the steps, and then all of them.
void grow(const std::string& what, int steps, const std::function<void()>& step) {
  const auto take = [&](int count) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < count; ++i) step();
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return std::pair(time.count() / count, usage.ru_maxrss >> 10);
  };
  const auto [few, few_mib] = take(steps / 10);
  const auto [many, many_mib] = take(steps);
  row(fmt::format("{} {} ({} to {} MiB)", steps, what, few_mib, many_mib), many, few);
}

}  // namespace

void traps(const Request& request) {
  const std::string board = request.board + ": ";
  if (request.board == "v1") {
    auto* page = static_cast<uint64_t*>(mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED,
                                             open("/dev/fpgadrv0", O_RDWR), 0x8000'0000));
    uint64_t* length = page + 0x418 / 8;
    against_traps(board + "a register write", 1, [&] { stores(length); }, batch, 1 / 1.3);
    against_traps(board + "a register read", 1, [&] { loads(length); }, batch, 1 / 1.3);
  }
  // An ioctl counts as one trap.
  const int accesses = request.board == "kd" ? 1 : request.board == "v1" ? 14 : 15;
  const Loop add = request.board == "v2-int8" ? Loop::add_int8 : Loop::add_fp16;
  Work work(add, {3, 5, 7});
  against_traps(board + work.name(), accesses, [&] { work.call(); });
  void* buffer = fpga::fpga_malloc(100);
  against_traps(board + "flush, 100 bytes", 1, [&] { fpga::fpga_flush(buffer, 100); });
  fpga::fpga_free(buffer);

  const auto calls = [&] {
    for (int i = 0; i < batch; ++i) work.call();
  };
  const auto four_threads = [&] {
    std::array<std::jthread, 4> all{
        {std::jthread(calls), std::jthread(calls), std::jthread(calls), std::jthread(calls)}};
  };
  against_traps(board + "that add, from four threads", accesses, four_threads, 4 * batch);
}

void growth(const Request& /*request*/) {
  {
    Work work(Loop::add_fp16, {16});
    grow("adds", 100'000, [&] { work.call(); });
  }
  std::minstd_rand random(1);
  std::vector<void*> live(10'000);
  for (void*& buffer : live) buffer = fpga::fpga_malloc(64);
  grow("allocations", 50'000, [&] {
    void*& buffer = live[random() % live.size()];
    fpga::fpga_free(buffer);
    buffer = fpga::fpga_malloc(1 + random() % 8192);
  });
  for (void* buffer : live) fpga::fpga_free(buffer);
}

}  // namespace presil::bench
