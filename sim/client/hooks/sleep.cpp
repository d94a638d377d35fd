// A sleep by a thread that uses the device moves simulated time. The board says whether it must
// take real time too.
#include <ctime>

#include "sim/client/connection.h"
#include "sim/client/entry.h"
#include "sim/client/hooks/calls.h"
#include "sim/client/hooks/hook.h"
#include "sim/client/node_waits.h"

namespace presil::client {
namespace {

constexpr std::uint64_t ns_per_us = 1000;
constexpr long ns_per_second = 1'000'000'000;

bool is_valid(const timespec* time) {
  return time != nullptr && time->tv_sec >= 0 && time->tv_nsec >= 0 &&
         time->tv_nsec < ns_per_second;
}

}  // namespace

// A long one comes in parts, between which signals arrive and other threads get their turn.
bool is_simulated(std::uint64_t ns) {
  if (!sleeps_move_time()) return false;
  const auto sleep = [&] {
    const long answer = ask({.call = link::Call::sleep, .value = ns});
    ns = answer_value();
    return answer;
  };
  long result = inside(sleep);
  while (ns != 0) {
    const Continuation continuation;
    result = inside(sleep);
  }
  return result > 0;
}

bool is_simulated(const timespec* time, const timespec& from) {
  if (!sleeps_move_time() || !is_valid(time)) return false;
  timespec length{time->tv_sec - from.tv_sec, time->tv_nsec - from.tv_nsec};
  if (length.tv_nsec < 0) length = {length.tv_sec - 1, length.tv_nsec + ns_per_second};
  return is_valid(&length) && is_simulated(ns_of(&length));
}

HOOK(unsigned, sleep, unsigned seconds) {
  const timespec time{seconds, 0};
  return is_simulated(&time) ? 0 : NEXT(sleep)(seconds);
}

HOOK(int, usleep, unsigned us) { return is_simulated(us * ns_per_us) ? 0 : NEXT(usleep)(us); }

HOOK(int, nanosleep, const timespec* time, timespec* left) {
  return is_simulated(time) ? 0 : NEXT(nanosleep)(time, left);
}

HOOK(int, thrd_sleep, const timespec* time, timespec* left) {
  return is_simulated(time) ? 0 : NEXT(thrd_sleep)(time, left);
}

HOOK(int, clock_nanosleep, clockid_t clock, int flags, const timespec* time, timespec* left) {
  timespec from{};
  if (sleeps_move_time() && (flags & TIMER_ABSTIME) != 0) clock_gettime(clock, &from);
  return is_simulated(time, from) ? 0 : NEXT(clock_nanosleep)(clock, flags, time, left);
}

}  // namespace presil::client
