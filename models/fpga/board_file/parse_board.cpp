#include "models/fpga/board_file/board.h"

namespace presil::fpga {

Params parse_board(const BoardSource& source) {
  BoardFile file(source);
  Params params;
  params.name = file.name();
  params.interface = Interface(file.choice("interface", {"v1", "v2", "v2-int8", "kd"}));
  params.clock_mhz = file.number("clock_mhz", 1, 5000);
  params.dma.bus_bits = file.power_of_two("bus.width_bits", 64, 512);
  params.dma.burst_beats = file.power_of_two("bus.burst_beats", 2, 256);
  params.dma.bursts_in_flight = file.power_of_two("bus.bursts_in_flight", 4, max_bursts_in_flight);
  params.memory_bytes = file.integer("memory.size_mib", 1, 4096 - (memory_base >> 20)) << 20;
  params.memory_latency_cycles = file.integer("memory.latency_cycles", 1, 10'000);
  params.register_ns = file.integer("cpu.register_ns", 1, 1'000'000);
  params.ioctl_ns = file.integer("cpu.ioctl_ns", 0, 1'000'000'000);
  params.cache_ns_per_kib = file.integer("cpu.cache_ns_per_kib", 0, 1'000'000);
  const auto read_if_given = [&](std::string_view key, std::uint32_t& value) {
    if (file.has(key)) value = file.integer(key, 1, 4096);
  };
  read_if_given("array.filters", params.array.filters);
  read_if_given("array.channels", params.array.channels);
  read_if_given("array.rows", params.array.rows);
  file.finish();
  const std::uint32_t longest = 4096 / (params.dma.bus_bits / 8);
  if (params.dma.burst_beats > longest) {
    file.reject("bus.burst_beats", "must be at most " + std::to_string(longest) +
                                       " on this bus, since an AXI burst stays within 4 KiB");
  }
  return params;
}

}  // namespace presil::fpga
