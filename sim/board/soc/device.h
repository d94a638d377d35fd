// One design on the board: its clock, its reset, its bus ports and its interrupt line.
#pragma once

#include <deque>
#include <functional>

#include "sim/board/soc/description/layout.h"
#include "sim/rtl/adapter/adapter.h"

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

class Device : public rtl::Adapter {
 public:
  using MemoryFor = std::function<rtl::Memory&(const rtl::Bus& master)>;

  // The layout must outlive it. Throws Error.
  Device(const DeviceLayout& layout, const Description& board, const Settings& settings,
         const MemoryFor& memory_for)
      : Adapter({layout.entry.name, *layout.plugin, layout.pins, layout.wiring,
                 layout.entry.starts_random ? std::max<std::uint64_t>(settings.seed, 1) : 0,
                 board.period_ps(), board.memory_latency_cycles, layout.entry.address, memory_for},
                settings),
        layout_(layout) {}

  [[nodiscard]] const DeviceLayout& layout() const { return layout_; }
  [[nodiscard]] const std::string& name() const { return layout_.entry.name; }

  void step() {
    run(1);
    interrupt.set_level(is_line_high());
  }

  Interrupt interrupt;

 private:
  const DeviceLayout& layout_;
};

}  // namespace presil::soc_board
