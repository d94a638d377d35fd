// Converts between the accelerator's cycles and SystemC's time, at any time resolution. Each
// conversion rounds up, once, so that no error builds up over many cycles.
#pragma once

#include <cmath>
#include <cstdint>
#include <systemc>

namespace presil::fpga {

class Clock {
 public:
  explicit Clock(std::uint64_t period_ps) : period_fs_(period_ps * fs_per_ps) {}

  sc_core::sc_time time_of_cycles(std::uint64_t cycles) {
    return time_of_fs(Wide{cycles} * period_fs_);
  }
  sc_core::sc_time time_of_ns(std::uint64_t ns) { return time_of_fs(Wide{ns} * fs_per_ns); }

  std::uint64_t cycles_in(const sc_core::sc_time& time) {
    return divide_up(Wide{time.value()} * resolution_fs(), period_fs_);
  }

 private:
  using Wide = __uint128_t;
  static constexpr std::uint64_t fs_per_ps = 1000;
  static constexpr std::uint64_t fs_per_ns = 1'000'000;
  static constexpr double fs_per_second = 1e15;

  static std::uint64_t divide_up(Wide value, std::uint64_t unit) {
    return (value + unit - 1) / unit;
  }

  sc_core::sc_time time_of_fs(Wide fs) {
    return sc_core::sc_time::from_value(divide_up(fs, resolution_fs()));
  }

  // Asking fixes the resolution, so that waits until the simulation runs.
  std::uint64_t resolution_fs() {
    if (resolution_fs_ == 0) {
      resolution_fs_ = std::llround(sc_core::sc_get_time_resolution().to_seconds() * fs_per_second);
    }
    return resolution_fs_;
  }

  std::uint64_t period_fs_;
  std::uint64_t resolution_fs_ = 0;
};

}  // namespace presil::fpga
