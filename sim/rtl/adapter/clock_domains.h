// Clocks a design that has several frequencies, edge by edge, and steps each bus when its own clock
// rises. Time still goes by whole cycles of the board.
#pragma once

#include <deque>
#include <memory>

#include "sim/rtl/adapter/clocks.h"
#include "sim/rtl/adapter/port_digest.h"
#include "sim/rtl/adapter/ports.h"
#include "sim/rtl/adapter/simulation.h"

namespace presil::rtl {

class ClockDomains {
 public:
  // The first clock is the board's. All else must outlive it.
  ClockDomains(const std::vector<Clock>& clocks, const Wiring& wiring, Ports& ports,
               Simulation& simulation, std::span<std::uint64_t> values);

  // After that many cycles of the board, every clock is where it was.
  [[nodiscard]] std::uint64_t common_period() const { return common_period_; }
  // How many cycles of the board give each clock at least that many.
  [[nodiscard]] std::uint64_t board_cycles_for_each(std::uint64_t cycles) const;

  // In cycles of the board.
  void set_memory_latency(std::uint32_t cycles);

  // One cycle of the board, which the caller counts. The line counts as high if any rising edge
  // found it so. `cycle` is for the digest. Each throws FinalFinding.
  Ports::Step step(std::uint64_t cycle);
  // The same with the buses left as they are.
  void step_in_reset();
  // A multiple of the common period passes with no edge.
  void skip(std::uint64_t board_cycles);

 private:
  struct Master {
    MemoryPort* port;
    MasterCounts own;  // with cycles of its own clock, where the port shows the board's
  };
  struct Domain {
    Clock clock;
    Wiring wiring;  // its buses
    std::optional<PortDigest> digest;
    std::vector<CpuPort*> slaves;
    std::vector<Master> masters;
    std::uint64_t edges = 0;  // so far
    std::uint64_t next_edge_ps = 0;
    bool has_risen = false;  // at the latest edge of any clock
  };

  // Makes the next edges, of all the clocks that have one at that time. Returns whether any rose.
  bool make_edges();
  void step_buses(Domain& domain, Ports::Step& step);

  Ports& ports_;
  Simulation& simulation_;
  std::span<std::uint64_t> values_;
  std::deque<Domain> domains_;
  std::uint64_t common_period_ = 1;
};

}  // namespace presil::rtl
