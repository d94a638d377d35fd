#include "sim/client/node_waits.h"

#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "sim/client/connection.h"
#include "sim/client/entry.h"
#include "sim/client/signals.h"
#include "sim/client/x86_64/system_call.h"
#include "util/native/signal_chain.h"

namespace presil::client {
namespace {

constexpr std::uint64_t ns_per_ms = 1'000'000;
constexpr std::uint64_t ns_per_second = 1'000'000'000;
constexpr std::uint64_t seconds_per_day = 86'400;
// While the board has nothing to do, and only another thread or descriptor can end the wait.
constexpr std::uint64_t nap_ns = ns_per_ms;

constexpr std::uint64_t all_but_traps = ~(std::uint64_t{1} << (SIGSEGV - 1));

// Returns whether the board is idle.
bool let_board_run(NodeWait& wait) {
  const link::Request request{
      .call = link::Call::wait, .mode = wait.has_only_nodes ? 1U : 0U, .value = wait.ns_left};
  return inside([&] {
           const long is_idle = ask(request);
           if (is_idle >= 0) wait.ns_left = answer_value();
           return is_idle;
         }) != 0;
}

}  // namespace

// Signals arrive only in ppoll, so none of them goes unnoticed.
long wait_for_nodes(NodeWait& wait, Real<> look) {
  std::uint64_t own_mask = 0;
  kernel(SYS_rt_sigprocmask, SIG_SETMASK, &all_but_traps, &own_mask, sizeof own_mask);
  std::uint64_t mask = own_mask;
  if (wait.mask != nullptr) std::memcpy(&mask, wait.mask, sizeof mask);
  mask &= all_but_traps;

  const auto look_again = [&] {
    const Continuation continuation;
    return look();
  };
  long result = look();
  while (result == 0 && wait.ns_left != 0) {
    const bool is_idle = let_board_run(wait);
    const std::uint64_t sleep_ns = is_idle ? std::min(wait.ns_left, nap_ns) : 0;
    if (!is_idle) result = look_again();
    if (result != 0) break;
    timespec sleep{0, static_cast<long>(sleep_ns)};
    result = kernel(SYS_ppoll, nullptr, 0, &sleep, &mask, sizeof mask);
    if (wait.ns_left != link::forever) wait.ns_left -= sleep_ns;
    if (result == 0 && is_idle) result = look_again();
  }
  kernel(SYS_rt_sigprocmask, SIG_SETMASK, &own_mask, nullptr, sizeof own_mask);
  return result;
}

Readiness poll_node(const link::File& file, std::uint32_t events) {
  Readiness readiness;
  inside([&] {
    const long ready = ask({.call = link::Call::poll, .file = file, .mode = events});
    readiness = {static_cast<std::uint32_t>(std::max(ready, 0L)), answer_value()};
    return 0;
  });
  return readiness;
}

bool handlers_restart_calls() {
  for (int signal = 1; signal < NSIG; ++signal) {
    SignalAction action{};
    if (__sigaction(signal, nullptr, &action) != 0 || !has_handler(action)) continue;
    if ((action.sa_flags & SA_RESTART) == 0) return false;
  }
  return true;
}

std::uint64_t ns_of(const timespec* time) {
  if (time == nullptr) return link::forever;
  return std::min<std::uint64_t>(time->tv_sec, seconds_per_day) * ns_per_second + time->tv_nsec;
}

std::uint64_t ns_of_timeval(const timeval* time) {
  if (time == nullptr) return link::forever;
  const timespec exact{time->tv_sec, time->tv_usec * 1000};
  return ns_of(&exact);
}

std::uint64_t ns_of_milliseconds(int milliseconds) {
  return milliseconds < 0 ? link::forever : milliseconds * ns_per_ms;
}

}  // namespace presil::client
