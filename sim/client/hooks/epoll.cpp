// epoll with nodes. A node's socket has always hung up, so the kernel reports it at once. It is
// registered with a mark in the place of the program's data, and the board says if it is ready.
#include <sys/epoll.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>
#include <span>

#include "sim/client/entry.h"
#include "sim/client/environment.h"
#include "sim/client/hooks/calls.h"
#include "sim/client/hooks/hook.h"
#include "sim/client/node_waits.h"
#include "sim/client/nodes.h"
#include "sim/client/signals.h"

namespace presil::client {
namespace {

struct Watch {
  int epoll = -1;
  int fd = -1;
  link::File file;
  epoll_event asked{};
  std::uint64_t reported_change = ~std::uint64_t{0};
};

// The address of one is its mark, which no data of the program's can be.
constinit std::array<Watch, 256> watches{};

Watch* watch_marked(const epoll_event& event) {
  auto* watch = static_cast<Watch*>(event.data.ptr);
  return std::less_equal()(watches.data(), watch) &&
                 std::less()(watch, watches.data() + watches.size())
             ? watch
             : nullptr;
}

Watch& place_for(int epoll, int fd) {
  const auto is_the_same = [&](const Watch& it) { return it.epoll == epoll && it.fd == fd; };
  const auto is_free = [](const Watch& it) {
    const auto file = file_of(it.fd);
    return !file || file->serial != it.file.serial;
  };
  Watch* found = std::ranges::find_if(watches, is_the_same);
  if (found == watches.end()) found = std::ranges::find_if(watches, is_free);
  if (found == watches.end()) give_up("epoll watches more than 256 device nodes", "");
  return *found;
}

// Puts the program's data in the place of the mark. False if the node is not ready.
bool resolve(Watch& watch, epoll_event& event) {
  const std::uint32_t wanted = watch.asked.events;
  const Readiness readiness = poll_node(watch.file, wanted);
  const bool is_old_edge = (wanted & EPOLLET) != 0 && readiness.changes == watch.reported_change;
  if (readiness.events == 0 || is_old_edge) return false;
  watch.reported_change = readiness.changes;
  if ((wanted & EPOLLONESHOT) != 0) watch.asked.events = 0;
  event = {readiness.events, watch.asked.data};
  return true;
}

long keep_ready(std::span<epoll_event> events) {
  long kept = 0;
  for (epoll_event event : events) {
    Watch* watch = watch_marked(event);
    if (watch == nullptr || resolve(*watch, event)) events[kept++] = event;
  }
  return kept;
}

}  // namespace

long watch_descriptor(int epoll, int operation, int fd, epoll_event* event,
                      Real<epoll_event*> real) {
  const auto file = operation != EPOLL_CTL_DEL && event != nullptr ? file_of(fd) : std::nullopt;
  if (!file) return real(event);
  poll_node(*file, event->events);  // a driver that has no wait refuses here
  const epoll_event asked = *event;
  return with_errno(inside([&]() -> long {
    Watch& watch = place_for(epoll, fd);
    epoll_event marked{.events = EPOLLIN, .data = {.ptr = &watch}};
    if (real(&marked) != 0) return -errno;
    watch = {epoll, fd, *file, asked};
    return 0;
  }));
}

long await_events(int epoll, epoll_event* events, int capacity, NodeWait wait, Real<> real) {
  const long count = real();
  if (count <= 0 || std::none_of(events, events + count, watch_marked)) return count;
  if (const long ready = keep_ready(std::span(events, count)); ready != 0) return ready;
  wait.has_only_nodes = false;
  return with_errno(wait_for_nodes(wait, [&] {
    const long found = kernel(SYS_epoll_wait, epoll, events, capacity, 0);
    return found <= 0 ? found : keep_ready(std::span(events, found));
  }));
}

HOOK(int, epoll_ctl, int epoll, int operation, int fd, epoll_event* event) {
  return as_int(watch_descriptor(epoll, operation, fd, event, [&](epoll_event* given) {
    return NEXT(epoll_ctl)(epoll, operation, fd, given);
  }));
}

HOOK(int, epoll_wait, int epoll, epoll_event* events, int capacity, int ms) {
  return as_int(await_events(epoll, events, capacity, {ns_of_milliseconds(ms)},
                             [&] { return NEXT(epoll_wait)(epoll, events, capacity, ms); }));
}

HOOK(int, epoll_pwait, int epoll, epoll_event* events, int capacity, int ms, const sigset_t* mask) {
  sigset_t copy;
  return as_int(await_events(epoll, events, capacity, {ns_of_milliseconds(ms), mask}, [&] {
    return NEXT(epoll_pwait)(epoll, events, capacity, ms, without_trap(mask, copy));
  }));
}

HOOK(int, epoll_pwait2, int epoll, epoll_event* events, int capacity, const timespec* time,
     const sigset_t* mask) {
  sigset_t copy;
  return as_int(await_events(epoll, events, capacity, {ns_of(time), mask}, [&] {
    return NEXT(epoll_pwait2)(epoll, events, capacity, time, without_trap(mask, copy));
  }));
}

}  // namespace presil::client
