// The parameters of one MLU chip, as its board file gives them. docs/chips.md explains each.
#pragma once

#include <cstdint>
#include <string>

#include "models/mlu/isa/kernel_abi.h"

namespace presil::mlu {

inline constexpr int cores_per_cluster = 4;  // and one memory core

// MLU200 vector arithmetic is not IEEE 754; that of MLU300 and later is.
enum class Generation { mlu200, mlu300 };

// No result and no order of execution depends on any of these.
struct TimingParameters {
  double clock_mhz = 0;
  double dram_gb_per_s = 0;
  double cluster_gb_per_s = 0;
  double core_gb_per_s = 0;
  double dram_latency_ns = 0;
  std::uint64_t dram_burst_bytes = 0;
  std::uint64_t segment_cycles = 0;
  std::uint64_t move_bytes_per_cycle = 0;
  std::uint64_t move_start_cycles = 0;
  std::uint64_t vector_bytes_per_cycle = 0;
  std::uint64_t vector_start_cycles = 0;
  std::uint64_t nonlinear_passes = 0;
  double scalar_step_cycles = 0;
  double scalar_access_cycles = 0;
  std::uint64_t barrier_cycles = 0;
  std::uint64_t task_start_cycles = 0;
  double launch_ns = 0;
  double first_launch_ns = 0;
  double host_gb_per_s = 0;
  double host_copy_ns = 0;
};

struct Chip {
  std::string name;
  int arch = 0;  // __BANG_ARCH__
  int clusters = 0;
  std::uint64_t nram_bytes = 0;
  std::uint64_t wram_bytes = 0;
  std::uint64_t sram_bytes = 0;
  std::uint64_t gdram_bytes = 0;
  std::uint64_t printf_bytes = 0;
  std::uint64_t hang_steps = 0;  // a launch is hung if no task ends in this many scalar steps
  TimingParameters timing;

  [[nodiscard]] Generation generation() const {
    return arch < 300 ? Generation::mlu200 : Generation::mlu300;
  }

  // For a kernel that does not fit: "needs 900 bytes of NRAM, and mlu370 has 800". Else empty.
  [[nodiscard]] std::string misfit(const Footprint& footprint) const {
    const Footprint capacity{0, nram_bytes, sram_bytes, wram_bytes};
    for (const Space space : on_chip_spaces) {
      const auto index = static_cast<std::size_t>(space);
      if (footprint.at(index) <= capacity.at(index)) continue;
      return "needs " + std::to_string(footprint.at(index)) + " bytes of " +
             std::string(name_of(space)) + ", and " + name + " has " +
             std::to_string(capacity.at(index));
    }
    return {};
  }
};

}  // namespace presil::mlu
