#include "sim/mlu/runtime/chip_file.h"

#include "models/boards/catalog.h"
#include "util/os/error.h"

namespace presil::mlu {
namespace {

TimingParameters read_timing(BoardFile& file) {
  constexpr std::uint64_t many = 1'000'000;
  const auto rate = [&](std::string_view key) { return file.number(key, 0.01, 1e6); };
  const auto time = [&](std::string_view key) { return file.number(key, 0, 1e9); };
  return {
      .clock_mhz = file.number("chip.clock_mhz", 1, 10'000),
      .dram_gb_per_s = rate("dram.gb_per_s"),
      .cluster_gb_per_s = rate("dram.cluster_gb_per_s"),
      .core_gb_per_s = rate("dram.core_gb_per_s"),
      .dram_latency_ns = time("dram.latency_ns"),
      .dram_burst_bytes = file.power_of_two("dram.burst_bytes", 1, 4096),
      .segment_cycles = file.integer("core.segment_cycles", 0, many),
      .move_bytes_per_cycle = file.integer("core.move_bytes_per_cycle", 1, many),
      .move_start_cycles = file.integer("core.move_start_cycles", 0, many),
      .vector_bytes_per_cycle = file.power_of_two("core.vector_bytes_per_cycle", 1, 65536),
      .vector_start_cycles = file.integer("core.vector_start_cycles", 0, many),
      .nonlinear_passes = file.integer("core.nonlinear_passes", 1, 1000),
      .scalar_step_cycles = file.number("core.scalar_step_cycles", 0, 1000),
      .scalar_access_cycles = file.number("core.scalar_access_cycles", 0, 1000),
      .barrier_cycles = file.integer("core.barrier_cycles", 0, many),
      .task_start_cycles = file.integer("core.task_start_cycles", 0, many),
      .launch_ns = time("host.launch_ns"),
      .first_launch_ns = file.has("host.first_launch_ns") ? time("host.first_launch_ns") : 0,
      .host_gb_per_s = rate("host.gb_per_s"),
      .host_copy_ns = time("host.copy_ns"),
  };
}

}  // namespace

Chip read_chip(const BoardSource& source) {
  BoardFile file(source);
  if (file.family() != "mlu") {
    throw Error(
        "{} is not an MLU, and this program uses cnrt; leave out --board, or name one such "
        "as mlu370",
        file.name());
  }
  const auto kib = [&](std::string_view key) { return file.integer(key, 1, 1 << 20) << 10; };
  Chip chip{
      .name = file.name(),
      .arch = static_cast<int>(file.integer("chip.arch", 200, 999)),
      .clusters = static_cast<int>(file.integer("chip.clusters", 1, 64)),
      .nram_bytes = kib("memory.nram_kib"),
      .wram_bytes = kib("memory.wram_kib"),
      .sram_bytes = kib("memory.sram_kib"),
      .gdram_bytes = file.integer("memory.gdram_mib", 1, 1 << 20) << 20,
      .printf_bytes = kib("limits.printf_kib"),
      .hang_steps = file.integer("limits.hang_steps", 1'000'000, INT64_MAX),
      .timing = read_timing(file),
  };
  file.finish();
  return chip;
}

std::vector<Chip> builtin_chips() {
  std::vector<Chip> chips;
  for (const std::string& name : builtin_boards()) {
    if (name.starts_with("mlu")) chips.push_back(read_chip(find_board(name)));
  }
  return chips;
}

}  // namespace presil::mlu
