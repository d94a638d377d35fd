#include "sim/board/server/placement.h"

#include "sim/board/link/waiting.h"

namespace presil::fpga {
namespace {

constexpr std::uint32_t questions_per_window = 64;
// Of the mean time from one question to the next.
constexpr std::uint64_t apart_below_ns = 12'000;
constexpr std::uint64_t together_above_ns = 20'000;

}  // namespace

Placement::Placement(const link::Link& link) : link_(link) {
  sched_getaffinity(0, sizeof allowed_, &allowed_);
}

Placement::~Placement() { sched_setaffinity(0, sizeof allowed_, &allowed_); }

void Placement::before_question(std::uint64_t now_ns) {
  const std::uint64_t elapsed_ns = now_ns - window_start_ns_;
  const bool is_slow = elapsed_ns > questions_per_window * together_above_ns;
  if (is_slow || ++questions_in_window_ == questions_per_window) {
    wants_apart_ = !is_slow && (wants_apart_ || elapsed_ns < questions_per_window * apart_below_ns);
    window_start_ns_ = now_ns;
    questions_in_window_ = 0;
  }
  const int cpu = link_.caller_cpu.load(std::memory_order_relaxed);
  const bool apart = wants_apart_ && !link::is_contended(link_, now_ns);
  if (cpu == placed_for_cpu_ && apart == is_apart_) return;
  placed_for_cpu_ = cpu;
  is_apart_ = apart;
  if (cpu < 0 || cpu >= CPU_SETSIZE || CPU_COUNT(&allowed_) < 2) return;

  cpu_set_t chosen = allowed_;
  if (apart) {
    CPU_CLR(cpu, &chosen);
  } else {
    CPU_ZERO(&chosen);
    CPU_SET(cpu, &chosen);
  }
  sched_setaffinity(0, sizeof chosen, &chosen);
}

}  // namespace presil::fpga
