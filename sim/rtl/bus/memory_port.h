// Memory at a design's AXI master port. Without stalls it takes every request at once, and answers
// in order: a read's first beat, and a write's response, come `latency` cycles later. With stalls
// it uses the freedom that AXI gives a slave.
#pragma once

#include "sim/rtl/bus/read_side.h"
#include "sim/rtl/bus/write_side.h"

namespace presil::rtl {

class MemoryPort {
 public:
  // Call restart_stalls() before the first cycle.
  MemoryPort(const Bus& bus, std::span<std::uint64_t> values, Memory& memory, Bins bins)
      : state_{{bus, values}, memory, std::move(bins), counts} {}

  // Forgets the bursts that are under way.
  void enter_reset();
  // Throws FinalFinding.
  void leave_reset();
  // From here on its random choices follow from the plan and the key.
  void restart_stalls(const StallPlan& plan, std::uint64_t key);

  // Takes what was transferred in the latest cycle, and drives the inputs of the next. Returns
  // false if nothing happened, and nothing will until the design acts. Throws FinalFinding.
  bool step() {
    const bool is_reading = reads_.is_in_use();
    const bool is_writing = writes_.is_in_use();
    if (!is_reading && !is_writing) return false;
    ++state_.cycle;
    ++counts.busy_cycles;
    state_.has_waited = false;
    bool is_active = is_writing && writes_.step();
    if (is_reading) is_active |= reads_.step();
    counts.stall_cycles += state_.has_waited ? 1 : 0;
    return is_active;
  }

  // What the memory waits for from the design, or nothing.
  [[nodiscard]] std::string unfinished() const { return wait_for_design().text; }
  // A sentence about the readies that are low only because their valids are, or nothing.
  [[nodiscard]] std::string waiting_readies() const;

  // Which channel is part-way through a transaction, whichever side it waits for; or nothing.
  [[nodiscard]] std::string open_transaction() const;

  // Has the design done all its work on this port, but for seeing that its writes have arrived?
  [[nodiscard]] bool lacks_only_responses() const {
    return writes_.lacks_only_responses() && !reads_.is_in_use();
  }

  [[nodiscard]] std::uint32_t data_bytes() const { return state_.data_bytes; }
  [[nodiscard]] std::uint32_t latency() const { return state_.latency; }
  // For the bursts from now on.
  void set_latency(std::uint32_t cycles) { state_.latency = cycles; }

  MasterCounts counts;

 private:
  [[nodiscard]] OpenChannel wait_for_design() const;

  PortState state_;
  ReadSide reads_{state_};
  WriteSide writes_{state_};
};

}  // namespace presil::rtl
