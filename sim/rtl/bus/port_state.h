// What the read side and the write side of the memory at a master port share.
#pragma once

#include <string>

#include "sim/rtl/axi/stalls.h"
#include "sim/rtl/bus/bins.h"
#include "sim/rtl/bus/burst.h"
#include "sim/rtl/bus/handshake.h"
#include "sim/rtl/bus/memory.h"

namespace presil::rtl {

// A burst that the memory has accepted.
struct PendingBurst {
  Burst burst;
  ErrorResponse error = {};
  std::uint64_t due = 0;  // the first cycle in which its answer may be taken
};

// A channel that is part-way through a transaction, and a sentence about it. Both may be empty.
struct OpenChannel {
  std::string_view name;
  std::string text;
};

struct PortState {
  // Of bursts on one side. The port then waits.
  static constexpr std::size_t max_bursts = 256;

  // Sets the ready of a channel whose valid was high in the latest cycle. Returns whether the
  // channel has done something, or will by itself.
  bool drive_ready(Handshake& channel, Bin if_held_up, Stalls& stalls, bool may_take) {
    const bool was_ready = channel.ready != 0;
    if (!was_ready) {
      has_waited = true;
      bins.hit(if_held_up);
    }
    channel.ready = may_take && stalls.ready(!was_ready) ? 1 : 0;
    return may_take || was_ready;
  }

  [[nodiscard]] bool is_due(const PendingBurst& pending) const { return pending.due <= cycle + 1; }

  [[nodiscard]] std::string waits(const char* valid, const char* ready) const {
    return signals.name_of(valid) + " waits for " + signals.name_of(ready);
  }

  Signals signals;
  Memory& memory;
  Bins bins;
  MasterCounts& counts;
  std::uint32_t data_bytes = signals.data_bytes();
  std::uint32_t latency = 1;
  std::uint64_t cycle = 0;  // counts only while the port is in use
  bool has_waited = false;  // has a valid waited for its ready in the latest cycle?
};

}  // namespace presil::rtl
