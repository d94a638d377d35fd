// The accelerator's engines. Everything that differs between two of them is in this table.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "models/fpga/compute.h"
#include "models/fpga/decode.h"
#include "models/fpga/layers/timing.h"
#include "models/fpga/operation.h"
#include "models/fpga/register_map.h"
#include "models/fpga/timing.h"

namespace presil::fpga {

struct EngineInfo {
  std::string_view name;        // its row in the report
  std::string_view label;       // in a sentence
  Block block;                  // its registers
  std::uint64_t interrupt_bit;  // what its completion sets in the interrupt register
  bool has_rtl;                 // if not, it runs on the model in every run

  // What a command asks for: the function, the shape and the operands.
  Decoded (*decode)(Interface interface, const RegisterValues& values);
  // From the command to the interrupt, with memory of that latency.
  std::uint64_t (*cycles)(const Operation& operation, const Params& params, std::uint32_t latency);
  // Writes the output's rows, and returns the largest magnitude in them as fp32 bits.
  std::uint32_t (*compute)(const Operation& operation, std::span<const std::byte* const> inputs,
                           std::byte* output);
};

// Indexed by Engine.
inline constexpr auto engines = std::to_array<EngineInfo>({
    {"bypass", "bypass", Block::bypass, bypass_interrupt, true, decode_bypass, cycles_of,
     compute_elementwise},
    {"ew_add", "add", Block::ew_add, add_interrupt, true, decode_add, cycles_of,
     compute_elementwise},
    {"conv", "convolution", Block::conv, conv_interrupt, false, decode_convolution, layer_cycles,
     compute_layer},
    {"pooling", "pooling", Block::pooling, add_interrupt, false, decode_pooling, layer_cycles,
     compute_layer},
    {"depthwise", "depthwise", Block::depthwise, add_interrupt, false, decode_depthwise,
     layer_cycles, compute_layer},
});

// Those that RTL has come first.
inline constexpr std::span<const EngineInfo> rtl_engines(engines.data(),
                                                         std::ranges::count(engines, true,
                                                                            &EngineInfo::has_rtl));

constexpr const EngineInfo& info(Engine engine) {
  return engines[static_cast<std::size_t>(engine)];
}

// Does the engine take parameters from that block, the shared one aside?
constexpr bool uses_block(Interface interface, Engine engine, Block block) {
  if (engine == Engine::pooling && interface == Interface::v2_int8) return block == Block::ew_add;
  return block == info(engine).block || (engine == Engine::depthwise && block == Block::pooling);
}

// The engine that a command register starts when it gets that value.
constexpr Engine engine_started_by(const Register& command, std::uint64_t value) {
  constexpr Place pooling_mode("POOLING_CMD.mode");
  if (&command == pooling_mode.in) {
    const std::uint64_t mode = pooling_mode.field.of(value);
    if (mode == pooling_average_mode || mode == pooling_max_mode) return Engine::pooling;
  }
  const auto* const owner = std::ranges::find(engines, command.block, &EngineInfo::block);
  return static_cast<Engine>(owner - engines.begin());
}

}  // namespace presil::fpga
