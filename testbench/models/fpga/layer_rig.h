// Layers for the tests, and their commands on a Rig.
#pragma once

#include <bit>

#include "sim/board/stimulus/layer_job.h"
#include "testbench/models/fpga/rig.h"

namespace presil::fpga::test {

inline constexpr std::size_t layer_memory_bytes = 16 << 20;

// With plain constants, and 4 MiB for each operand.
inline LayerJob layer_job(Interface interface, LayerKind kind, Axis height, Axis width,
                          std::uint64_t channels, std::uint64_t filters = 0) {
  const bool is_int8 = interface == Interface::v2_int8;
  const Layer layer{.kind = kind,
                    .type = is_int8 ? Type::int8 : Type::fp16,
                    .height = height,
                    .width = width,
                    .channels = channels,
                    .filters = filters != 0 ? filters : channels,
                    .row_alignment = row_alignment_of(interface),
                    .image_scale = {1.0F / 32, 32},
                    .filter_scale = {1.0F / 256, 256},
                    .factor = is_int8 ? std::bit_cast<std::uint32_t>(0.125F) : 0x3000};
  constexpr std::uint64_t part = layer_memory_bytes / 4;
  return {{layer, memory_base, memory_base + part, memory_base + 2 * part, memory_base + 3 * part}};
}

// Returns the interrupt register.
inline std::uint64_t run_writes(Rig& rig, const std::vector<RegisterWrite>& writes) {
  for (const RegisterWrite& write : writes) rig.platform.write(write.offset, write.value);
  rig.platform.finish_next();
  return rig.platform.read(interrupt_register);
}

}  // namespace presil::fpga::test
