// What stands at a design's ports: the CPU at each slave, memory at each master, and the interrupt
// line that its interrupt outputs make together.
#pragma once

#include <deque>
#include <functional>

#include "sim/rtl/bus/cpu_port.h"
#include "sim/rtl/bus/memory_port.h"
#include "sim/rtl/ports/wiring.h"

namespace presil::rtl {

class Ports {
 public:
  using MemoryFor = std::function<Memory&(const Bus& master)>;

  // What they did in one cycle of the board.
  struct Step {
    bool is_line_high = false;
    bool is_active = false;  // has any done something, or will it by itself?
    bool has_ended_access = false;

    void add_slave(CpuPort& slave) {
      if (!slave.step()) return;
      is_active = true;
      has_ended_access |= !slave.is_busy();
    }
  };

  // The wiring, the values and `is_line_high` must outlive it. Call restart_stalls() before the
  // first cycle. The names of the coverage bins have `design` before each port's.
  Ports(const Wiring& wiring, std::span<std::uint64_t> values, const bool& is_line_high,
        const MemoryFor& memory_for, const Settings& settings, const std::string& design);

  void enter_reset();
  // Throws FinalFinding.
  void leave_reset();
  // The key tells its random choices from another design's, or another operation's.
  void restart_stalls(std::uint64_t key);
  void restart_slaves(std::uint64_t key);

  [[nodiscard]] bool sample_line() const {
    bool is_high = false;
    for (const Line& line : lines_) is_high |= *line.value != line.idle;
    return is_high;
  }

  // For a design with one frequency: call it after each cycle. Throws FinalFinding.
  void step(Step& step) {
    for (const auto& slave : slaves_) step.add_slave(*slave);
    for (MemoryPort* master : master_list_) step.is_active |= master->step();
  }

  CpuPort& slave(std::size_t index) { return *slaves_[index]; }
  MemoryPort& master(std::size_t index) { return masters_[index]; }
  std::deque<MemoryPort>& masters() { return masters_; }
  [[nodiscard]] const std::deque<MemoryPort>& masters() const { return masters_; }

 private:
  struct Line {
    const std::uint64_t* value;
    std::uint64_t idle;
  };

  StallPlan stalls_;
  std::vector<Line> lines_;
  std::vector<std::unique_ptr<CpuPort>> slaves_;
  std::deque<MemoryPort> masters_;
  std::vector<MemoryPort*> master_list_;  // the same, since a deque is slow to walk
};

}  // namespace presil::rtl
