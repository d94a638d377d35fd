#include "sim/board/link/waiting.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <ctime>

namespace presil::link {
namespace {

constexpr std::uint64_t us = 1000;
constexpr std::uint64_t ms = 1000 * us;
constexpr std::uint64_t second = 1000 * ms;

// How long a side stays awake.
struct Limits {
  std::uint64_t spin_ns;
  std::uint64_t yield_ns;
};
constexpr Limits for_an_answer{2 * ms, 20 * ms};
constexpr Limits for_a_question{board_spins_ns, 2 * ms};

constexpr std::uint64_t stall_ns = 600 * us;
constexpr std::uint64_t shortest_contention_ns = 2 * ms;
constexpr std::uint64_t longest_contention_ns = 500 * ms;
constexpr std::uint64_t liveness_interval_ns = 200 * ms;

// Returns whether `done()` came true in time.
template <typename Done>
bool wait_awake(Link& link, const std::atomic<std::int32_t>& other_cpu, Limits limits,
                std::uint64_t start_ns, Done done) {
  constexpr int spins_between_looks = 32;
  // On a shared core each yield should let the other side finish. More mean that it is elsewhere.
  constexpr int max_yields = 16;
  int yields = 0;
  for (std::uint64_t time_ns = start_ns;; time_ns = now_ns()) {
    if (other_cpu.load(std::memory_order_relaxed) != sched_getcpu()) {
      if (time_ns - start_ns > limits.spin_ns) return done();
      for (int i = 0; i < spins_between_looks; ++i) {
        if (done()) return true;
        __builtin_ia32_pause();
      }
    } else {
      const bool tired = ++yields > max_yields || time_ns - start_ns > limits.yield_ns;
      if (tired || is_contended(link, time_ns)) return done();
      sched_yield();
      if (done()) return true;
    }
  }
}

// Each spell that follows closely on the last is longer.
void note_stall(Link& link, std::uint64_t time_ns) {
  const bool again =
      time_ns - link.contended_until_ns < 4 * shortest_contention_ns + link.contention_ns;
  link.contention_ns =
      again ? std::min(4 * link.contention_ns, longest_contention_ns) : shortest_contention_ns;
  link.contended_until_ns = time_ns + link.contention_ns;
}

bool run_has_ended(Link& link) {
  if (link.exit_status != 0) return true;
  const int outcome = pthread_mutex_trylock(&link.run_alive);
  if (outcome == 0 || outcome == EOWNERDEAD) pthread_mutex_unlock(&link.run_alive);
  return outcome != EBUSY;
}

}  // namespace

std::uint64_t now_ns() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * second + time.tv_nsec;
}

void sleep_on(Word& word, std::uint32_t value, std::uint64_t timeout_ns) {
  const timespec timeout{static_cast<time_t>(timeout_ns / second),
                         static_cast<long>(timeout_ns % second)};
  syscall(SYS_futex, &word, FUTEX_WAIT, value, timeout_ns != 0 ? &timeout : nullptr);
}

void wake(Word& word) { syscall(SYS_futex, &word, FUTEX_WAKE, 1); }

void ring_board(Link& link) {
  const int cpu = sched_getcpu();
  link.asked_at_ns.store(now_ns(), std::memory_order_relaxed);
  link.caller_cpu.store(cpu, std::memory_order_relaxed);
  link.asked.store(link.queued.load(std::memory_order_relaxed), std::memory_order_release);
  ++link.doorbell;
  if (link.board_sleeps != 0) wake(link.doorbell);
}

bool await_answer(Link& link) {
  const std::uint32_t asked = link.asked.load(std::memory_order_relaxed);
  const auto is_answered = [&] { return link.answered == asked; };
  const std::uint64_t start_ns = link.asked_at_ns.load(std::memory_order_relaxed);
  if (!wait_awake(link, link.board_cpu, for_an_answer, start_ns, is_answered)) {
    link.caller_sleeps = 1;
    for (std::uint32_t seen = link.answered; seen != asked; seen = link.answered) {
      if (link.exit_status == 0) sleep_on(link.answered, seen, liveness_interval_ns);
      if (!is_answered() && run_has_ended(link)) return false;
    }
    link.caller_sleeps = 0;
  }
  const std::uint64_t end_ns = now_ns();
  const bool stalled = end_ns - start_ns > link.work_ns + stall_ns;
  if (stalled && !is_contended(link, end_ns)) note_stall(link, end_ns);
  return true;
}

bool await_doorbell(Link& link, std::uint32_t rung, std::uint64_t timeout_ns) {
  const auto has_rung = [&] { return link.doorbell != rung; };
  if (has_rung() || wait_awake(link, link.caller_cpu, for_a_question, now_ns(), has_rung))
    return true;
  link.board_sleeps = 1;
  do {
    sleep_on(link.doorbell, rung, timeout_ns);
  } while (timeout_ns == 0 && !has_rung());
  link.board_sleeps = 0;
  return has_rung();
}

void answer(Link& link, std::uint32_t requests) {
  link.board_cpu.store(sched_getcpu(), std::memory_order_relaxed);
  link.answered = requests;
  if (link.caller_sleeps != 0) wake(link.answered);
}

}  // namespace presil::link
