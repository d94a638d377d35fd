#pragma once

#include <cstdint>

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

}  // namespace presil::soc_board
