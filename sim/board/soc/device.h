// One design on the board: its clock, its reset, its bus ports and its interrupt line.
#pragma once

#include <deque>
#include <functional>

#include "sim/board/soc/description/layout.h"
#include "sim/rtl/adapter/simulation.h"
#include "sim/rtl/bus/cpu_port.h"
#include "sim/rtl/bus/memory_port.h"

namespace presil::soc_board {

// The interrupt as UIO handles it: each one is counted, and masks the line.
//
// A line that falls with no access of the CPU is a pulse, which a board takes on its edge. Linux
// remembers an edge that comes while the line is masked.
struct Interrupt {
  bool is_high = false;
  bool is_masked = false;
  bool has_fallen = true;     // since it was last counted
  bool may_be_pulse = false;  // it rose while masked, and the CPU has made no access since
  bool has_pending_pulse = false;
  std::uint32_t count = 0;

  void set_level(bool level) {
    if (level != is_high) {
      has_pending_pulse |= may_be_pulse;
      may_be_pulse = level && is_masked;
      has_fallen |= !level;
      is_high = level;
    }
    look();
  }

  void look() {
    if (is_masked || !(is_high || has_pending_pulse)) return;
    ++count;
    is_masked = true;
    has_fallen = !is_high;
    may_be_pulse = has_pending_pulse = false;
  }
};

class Device {
 public:
  using MemoryFor = std::function<rtl::Memory&(const rtl::Bus& master)>;

  // The layout must outlive it. Throws Error.
  Device(const DeviceLayout& layout, const Description& board, const Settings& settings,
         const MemoryFor& memory_for);

  [[nodiscard]] const DeviceLayout& layout() const { return layout_; }
  [[nodiscard]] const std::string& name() const { return layout_.entry.name; }

  // Each of these two throws FinalFinding.
  void reset();
  void step();

  // Has it stopped changing, with its inputs still? It then need not be clocked.
  [[nodiscard]] bool is_settled() const { return is_settled_; }
  // Call it before its inputs change. The board has had that many cycles.
  void wake(std::uint64_t cycle);
  // All that it holds, or nothing if that cannot be known. Valid until the next call.
  const std::string* state();

  rtl::CpuPort& slave(std::size_t index) { return *slaves_[index]; }
  [[nodiscard]] const std::deque<rtl::MemoryPort>& masters() const { return masters_; }
  // What its masters wait for, as a sentence each.
  [[nodiscard]] std::vector<std::string> unfinished() const;
  [[nodiscard]] std::string now() const { return simulation_.when(simulation_.cycle()); }

  // The waves' labels.
  void begin_operation(std::uint64_t number);
  // Saves what a kill would lose.
  void checkpoint() { simulation_.checkpoint(); }

  Interrupt interrupt;

 private:
  void step_unguarded();
  void look_for_settling();
  [[nodiscard]] bool is_line_high() const;

  const DeviceLayout& layout_;
  rtl::Simulation simulation_;
  std::vector<std::uint64_t> values_;
  std::vector<std::unique_ptr<rtl::CpuPort>> slaves_;
  std::deque<rtl::MemoryPort> masters_;

  bool is_settled_ = false;
  std::uint64_t quiet_cycles_ = 0;  // since any port did something
  std::uint64_t first_look_ = 0;    // at which of them its state is compared with the next cycle's
  std::uint64_t next_look_ = 0;
  std::string earlier_state_;
  std::string state_;
};

}  // namespace presil::soc_board
