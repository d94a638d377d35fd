// The clocks of a design that has several frequencies: which pins and buses belong to each, and
// when its edges come. Each keeps a fixed ratio to the board's, and all rise together at time 0.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/rtl/adapter/clock_rate.h"
#include "sim/rtl/ports/wiring.h"

namespace presil::rtl {

struct Clock {
  std::vector<Pin> pins;
  std::vector<std::string> buses;
  // It has `cycles` for every `board_cycles`.
  std::uint64_t cycles = 1;
  std::uint64_t board_cycles = 1;
  std::uint64_t board_period_ps = 0;

  // Edges count from 1. The odd ones fall, and the even ones rise.
  [[nodiscard]] std::uint64_t time_of_edge(std::uint64_t edge) const;
  // From one kind of cycle to the other, rounded up.
  [[nodiscard]] std::uint64_t own_cycles_in(std::uint64_t of_board) const;
  [[nodiscard]] std::uint64_t board_cycles_in(std::uint64_t own) const;
};

// The board's clock comes first, with every pin and bus that no rate claims. Throws Error for a
// name or a frequency that does not fit.
std::vector<Clock> clocks_of(const Wiring& wiring, const std::vector<ClockRate>& rates,
                             std::uint64_t board_period_ps);

}  // namespace presil::rtl
