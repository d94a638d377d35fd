// A wait in which a node takes part. The kernel cannot tell when a node is ready, and only the
// program moves simulated time. So the thread looks, lets the board run for a while, and looks
// again.
#pragma once

#include <csignal>
#include <cstdint>

#include "sim/board/link/messages.h"
#include "sim/client/hooks/calls.h"

namespace presil::client {

struct NodeWait {
  std::uint64_t ns_left = link::forever;
  const sigset_t* mask = nullptr;  // while it waits; null for the thread's own
  bool has_only_nodes = true;
};

// Returns the first result of `look` that is not 0; 0 when the time is up; or -EINTR.
long wait_for_nodes(NodeWait& wait, Real<> look);

struct Readiness {
  std::uint32_t events = 0;
  std::uint64_t changes = 0;  // differs whenever the node has become ready anew
};
Readiness poll_node(const link::File& file, std::uint32_t events);

// Would the kernel go on with a `read` after any of the program's signal handlers?
bool handlers_restart_calls();

// Null stands for no time-out. A day stands for any longer one, so that simulated time cannot
// overflow in one step.
std::uint64_t ns_of(const timespec* time);
std::uint64_t ns_of_timeval(const timeval* time);
std::uint64_t ns_of_milliseconds(int milliseconds);

}  // namespace presil::client
