// poll and select. A node's socket is not connected, so the kernel returns at once and says that it
// has hung up. Only then does the board take part in the wait.
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>

#include "sim/client/environment.h"
#include "sim/client/hooks/calls.h"
#include "sim/client/hooks/hook.h"
#include "sim/client/node_waits.h"
#include "sim/client/nodes.h"
#include "sim/client/signals.h"

namespace presil::client {
namespace {

constexpr std::uint64_t ns_per_us = 1000;
constexpr std::uint64_t ns_per_second = 1'000'000'000;

bool is_node(const pollfd& descriptor) {
  return (descriptor.revents & POLLHUP) != 0 && file_of(descriptor.fd);
}

// With no wait. Returns how many are ready, or -errno.
long look_at(std::span<pollfd> descriptors) {
  if (const long result = kernel(SYS_poll, descriptors.data(), descriptors.size(), 0); result < 0) {
    return result;
  }
  for (pollfd& descriptor : descriptors) {
    if (!is_node(descriptor)) continue;
    descriptor.revents =
        static_cast<short>(poll_node(*file_of(descriptor.fd), descriptor.events).events);
  }
  return std::ranges::count_if(descriptors, [](const pollfd& it) { return it.revents != 0; });
}

long await_any(std::span<pollfd> descriptors, NodeWait& wait) {
  wait.has_only_nodes = std::ranges::all_of(
      descriptors, [](const pollfd& it) { return it.fd < 0 || file_of(it.fd); });
  return with_errno(wait_for_nodes(wait, [&] { return look_at(descriptors); }));
}

struct Interest {
  fd_set* set;
  short asked;
  short ready;  // as Linux counts it for this set
  fd_set before{};
};

[[gnu::noinline]] long select_by_poll(int count, std::span<Interest> interests, NodeWait& wait) {
  std::array<pollfd, FD_SETSIZE> storage;
  std::size_t used = 0;
  for (int fd = 0; fd < count; ++fd) {
    pollfd descriptor{fd, 0, 0};
    for (const Interest& it : interests) {
      if (FD_ISSET(fd, &it.before))
        descriptor.events = static_cast<short>(descriptor.events | it.asked);
    }
    if (descriptor.events != 0) storage[used++] = descriptor;
  }
  const std::span descriptors = std::span(storage).first(used);
  if (await_any(descriptors, wait) < 0) return -1;
  long ready = 0;
  for (const pollfd& descriptor : descriptors) {
    for (const Interest& it : interests) {
      if (!FD_ISSET(descriptor.fd, &it.before)) continue;
      FD_CLR(descriptor.fd, it.set);
      if ((descriptor.revents & it.ready) == 0) continue;
      FD_SET(descriptor.fd, it.set);
      ++ready;
    }
  }
  return ready;
}

bool has_node(int count, const fd_set* set) {
  for (int fd = 0; set != nullptr && fd < count; ++fd) {
    if (FD_ISSET(fd, set) && file_of(fd)) return true;
  }
  return false;
}

}  // namespace

long poll_descriptors(pollfd* descriptors, nfds_t count, NodeWait wait, Real<> real) {
  const long ready = real();
  if (ready <= 0 || std::none_of(descriptors, descriptors + count, is_node)) return ready;
  return await_any({descriptors, count}, wait);
}

long select_descriptors(int count, fd_set* in, fd_set* out, fd_set* errors, NodeWait& wait,
                        Real<> real) {
  if (count < 0 || count > FD_SETSIZE) return real();
  std::array<Interest, 3> interests{{{in, POLLIN, POLLIN | POLLHUP | POLLERR},
                                     {out, POLLOUT, POLLOUT | POLLERR},
                                     {errors, POLLPRI, POLLPRI}}};
  for (Interest& it : interests) {
    for (int fd = 0; it.set != nullptr && fd < count; ++fd) {
      if (FD_ISSET(fd, it.set)) FD_SET(fd, &it.before);
    }
  }
  // The kernel would never return a node among the errors.
  if (!has_node(count, errors)) {
    const long ready = real();
    if (ready <= 0 || (!has_node(count, in) && !has_node(count, out))) return ready;
  }
  return select_by_poll(count, interests, wait);
}

// With no descriptors, each of the following is a sleep. A handler that runs under the mask of one
// may access a register.
HOOK(int, select, int count, fd_set* in, fd_set* out, fd_set* errors, timeval* time) {
  const std::uint64_t ns = ns_of_timeval(time);
  if (count == 0 && time != nullptr && time->tv_sec >= 0 && time->tv_usec >= 0 &&
      is_simulated(ns)) {
    *time = {};
    return 0;
  }
  NodeWait wait{ns};
  const long result = select_descriptors(
      count, in, out, errors, wait, [&] { return NEXT(select)(count, in, out, errors, time); });
  if (time != nullptr && wait.ns_left != ns) {
    time->tv_sec = static_cast<time_t>(wait.ns_left / ns_per_second);
    time->tv_usec = static_cast<suseconds_t>(wait.ns_left % ns_per_second / ns_per_us);
  }
  return as_int(result);
}

HOOK(int, pselect, int count, fd_set* in, fd_set* out, fd_set* errors, const timespec* time,
     const sigset_t* mask) {
  if (count == 0 && mask == nullptr && is_simulated(time)) return 0;
  sigset_t copy;
  NodeWait wait{ns_of(time), mask};
  return as_int(select_descriptors(count, in, out, errors, wait, [&] {
    return NEXT(pselect)(count, in, out, errors, time, without_trap(mask, copy));
  }));
}

// The fortified forms have one more argument.
#define HOOK_POLL(name)                                                                            \
  HOOK(int, name, pollfd* descriptors, nfds_t count, int ms, std::size_t capacity) {               \
    if (count == 0 && ms >= 0 && is_simulated(ns_of_milliseconds(ms))) return 0;                   \
    return as_int(poll_descriptors(descriptors, count, {ns_of_milliseconds(ms)},                   \
                                   [&] { return NEXT(name)(descriptors, count, ms, capacity); })); \
  }
HOOK_POLL(poll)
HOOK_POLL(__poll_chk)

#define HOOK_PPOLL(name)                                                                         \
  HOOK(int, name, pollfd* descriptors, nfds_t count, const timespec* time, const sigset_t* mask, \
       std::size_t capacity) {                                                                   \
    if (count == 0 && mask == nullptr && is_simulated(time)) return 0;                           \
    sigset_t copy;                                                                               \
    return as_int(poll_descriptors(descriptors, count, {ns_of(time), mask}, [&] {                \
      return NEXT(name)(descriptors, count, time, without_trap(mask, copy), capacity);           \
    }));                                                                                         \
  }
HOOK_PPOLL(ppoll)
HOOK_PPOLL(__ppoll_chk)

}  // namespace presil::client
