// A sleep by a thread that uses the device moves simulated time, and inside a poll takes none.
#include <poll.h>
#include <sys/select.h>

#include <algorithm>
#include <ctime>

#include "sim/client/hooks/hook.h"
#include "sim/client/hooks/link.h"

namespace presil::preload {
namespace {

constexpr std::int64_t ns_per_second = 1'000'000'000;

// A day stands for any longer sleep, so that simulated time cannot overflow in one step.
std::int64_t ns_of(std::int64_t seconds, std::int64_t ns) {
  return std::min<std::int64_t>(seconds, 86'400) * ns_per_second + ns;
}

bool simulated(std::int64_t ns) {
  return uses_device() && ns >= 0 &&
         with_simulator([&](bridge::Simulator& simulator) { return simulator.sleep(ns); }) != 0;
}

bool simulated(const timespec* time, const timespec& from = {}) {
  return uses_device() && time != nullptr && time->tv_sec >= 0 && time->tv_nsec >= 0 &&
         time->tv_nsec < ns_per_second &&
         simulated(ns_of(time->tv_sec - from.tv_sec, time->tv_nsec - from.tv_nsec));
}

}  // namespace

HOOK(unsigned, sleep, unsigned seconds) {
  return simulated(ns_of(seconds, 0)) ? 0 : NEXT(sleep)(seconds);
}

HOOK(int, usleep, unsigned us) { return simulated(us * 1000L) ? 0 : NEXT(usleep)(us); }

HOOK(int, nanosleep, const timespec* time, timespec* left) {
  return simulated(time) ? 0 : NEXT(nanosleep)(time, left);
}

HOOK(int, thrd_sleep, const timespec* time, timespec* left) {
  return simulated(time) ? 0 : NEXT(thrd_sleep)(time, left);
}

HOOK(int, clock_nanosleep, clockid_t clock, int flags, const timespec* time, timespec* left) {
  timespec from{};
  if (uses_device() && (flags & TIMER_ABSTIME) != 0) clock_gettime(clock, &from);
  return simulated(time, from) ? 0 : NEXT(clock_nanosleep)(clock, flags, time, left);
}

// With no descriptors these two are sleeps.
HOOK(int, select, int count, fd_set* in, fd_set* out, fd_set* errors, timeval* time) {
  if (count == 0 && time != nullptr && simulated(ns_of(time->tv_sec, time->tv_usec * 1000))) {
    *time = {};
    return 0;
  }
  return NEXT(select)(count, in, out, errors, time);
}

HOOK(int, poll, pollfd* descriptors, nfds_t count, int ms) {
  return count == 0 && simulated(ms * 1'000'000L) ? 0 : NEXT(poll)(descriptors, count, ms);
}

}  // namespace presil::preload
