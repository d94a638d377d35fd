// Sleeps, and waits for descriptors. A sleep by a thread that uses the device moves simulated time,
// and inside a poll of a register takes none. A node's driver says when the node is ready.
#include <sys/epoll.h>

#include <algorithm>
#include <ctime>

#include "sim/client/connection.h"
#include "sim/client/entry.h"
#include "sim/client/hooks/calls.h"
#include "sim/client/hooks/hook.h"
#include "sim/client/nodes.h"
#include "sim/client/signals.h"

namespace presil::client {
namespace {

constexpr std::int64_t ns_per_us = 1000;
constexpr std::int64_t ns_per_ms = 1'000'000;
constexpr std::int64_t ns_per_second = 1'000'000'000;

// A day stands for any longer sleep, so that simulated time cannot overflow in one step.
std::int64_t ns_of(std::int64_t seconds, std::int64_t ns) {
  return std::min<std::int64_t>(seconds, 86'400) * ns_per_second + ns;
}

bool is_simulated(std::int64_t ns) {
  const link::Request request{.call = link::Call::sleep, .value = static_cast<std::uint64_t>(ns)};
  return thread_uses_device() && ns >= 0 && inside([&] { return ask(request); }) > 0;
}

// The events that are ready, if the descriptor is a node.
std::optional<long> poll_node(int fd, int events) {
  const auto file = file_of(fd);
  if (!file) return std::nullopt;
  const link::Request request{
      .call = link::Call::poll, .file = *file, .mode = static_cast<std::uint32_t>(events)};
  return std::max(inside([&] { return ask(request); }), 0L);
}

}  // namespace

bool is_simulated(const timespec* time, const timespec& from) {
  return thread_uses_device() && time != nullptr && time->tv_sec >= 0 && time->tv_nsec >= 0 &&
         time->tv_nsec < ns_per_second &&
         is_simulated(ns_of(time->tv_sec - from.tv_sec, time->tv_nsec - from.tv_nsec));
}

// A node's socket is not connected, so the kernel returns at once and says that it has hung up.
long poll_descriptors(pollfd* descriptors, nfds_t count, Real<> real) {
  long ready = real();
  if (ready <= 0) return ready;
  for (pollfd& descriptor : std::span(descriptors, count)) {
    if ((descriptor.revents & POLLHUP) == 0) continue;
    const std::optional<long> events = poll_node(descriptor.fd, descriptor.events);
    if (events) descriptor.revents = static_cast<short>(*events);
    if (descriptor.revents == 0) --ready;
  }
  return ready;
}

long select_descriptors(int count, fd_set* in, fd_set* out, fd_set* errors, Real<> real) {
  // The kernel would never return a node among these.
  for (int fd = 0; errors != nullptr && fd < std::min(count, FD_SETSIZE); ++fd) {
    if (FD_ISSET(fd, errors)) poll_node(fd, POLLPRI);
  }
  long ready = real();
  for (const auto& [set, event] : {std::pair{in, POLLIN}, std::pair{out, POLLOUT}}) {
    for (int fd = 0; ready > 0 && set != nullptr && fd < std::min(count, FD_SETSIZE); ++fd) {
      if (!FD_ISSET(fd, set) || poll_node(fd, event) != 0) continue;
      FD_CLR(fd, set);
      --ready;
    }
  }
  return ready;
}

long watch_descriptor(int operation, int fd, Real<> real) {
  if (operation == EPOLL_CTL_ADD) poll_node(fd, POLLIN);
  return real();
}

HOOK(unsigned, sleep, unsigned seconds) {
  return is_simulated(ns_of(seconds, 0)) ? 0 : NEXT(sleep)(seconds);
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
  if (thread_uses_device() && (flags & TIMER_ABSTIME) != 0) clock_gettime(clock, &from);
  return is_simulated(time, from) ? 0 : NEXT(clock_nanosleep)(clock, flags, time, left);
}

// With no descriptors, each of the following is a sleep. A handler that runs under the mask of one
// may access a register.
HOOK(int, select, int count, fd_set* in, fd_set* out, fd_set* errors, timeval* time) {
  if (count == 0 && time != nullptr &&
      is_simulated(ns_of(time->tv_sec, time->tv_usec * ns_per_us))) {
    *time = {};
    return 0;
  }
  return as_int(select_descriptors(count, in, out, errors,
                                   [&] { return NEXT(select)(count, in, out, errors, time); }));
}

HOOK(int, pselect, int count, fd_set* in, fd_set* out, fd_set* errors, const timespec* time,
     const sigset_t* mask) {
  if (count == 0 && mask == nullptr && is_simulated(time)) return 0;
  sigset_t copy;
  return as_int(select_descriptors(count, in, out, errors, [&] {
    return NEXT(pselect)(count, in, out, errors, time, without_trap(mask, copy));
  }));
}

// The fortified forms have one more argument.
#define HOOK_POLL(name)                                                                            \
  HOOK(int, name, pollfd* descriptors, nfds_t count, int ms, std::size_t capacity) {               \
    if (count == 0 && is_simulated(ms * ns_per_ms)) return 0;                                      \
    return as_int(poll_descriptors(descriptors, count,                                             \
                                   [&] { return NEXT(name)(descriptors, count, ms, capacity); })); \
  }
HOOK_POLL(poll)
HOOK_POLL(__poll_chk)

#define HOOK_PPOLL(name)                                                                         \
  HOOK(int, name, pollfd* descriptors, nfds_t count, const timespec* time, const sigset_t* mask, \
       std::size_t capacity) {                                                                   \
    if (count == 0 && mask == nullptr && is_simulated(time)) return 0;                           \
    sigset_t copy;                                                                               \
    return as_int(poll_descriptors(descriptors, count, [&] {                                     \
      return NEXT(name)(descriptors, count, time, without_trap(mask, copy), capacity);           \
    }));                                                                                         \
  }
HOOK_PPOLL(ppoll)
HOOK_PPOLL(__ppoll_chk)

HOOK(int, epoll_ctl, int epoll, int operation, int fd, epoll_event* event) {
  return as_int(watch_descriptor(operation, fd,
                                 [&] { return NEXT(epoll_ctl)(epoll, operation, fd, event); }));
}

}  // namespace presil::client
