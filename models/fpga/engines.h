// The accelerator's engines. Everything that differs between two of them is in this table.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "models/fpga/decode.h"
#include "models/fpga/elementwise.h"
#include "models/fpga/operation.h"
#include "models/fpga/register_map.h"
#include "models/fpga/timing.h"

namespace presil::fpga {

struct EngineInfo {
  std::string_view name;        // its row in the report
  std::string_view label;       // in a sentence
  Block block;                  // its registers
  std::uint64_t interrupt_bit;  // what its completion sets in the interrupt register

  // What a command asks for: the function, the shape and the operands.
  Decoded (*decode)(Interface interface, const RegisterValues& values);
  // From the command to the interrupt, with memory of that latency.
  std::uint64_t (*cycles)(const Operation& operation, const DmaShape& dma, std::uint32_t latency);
  // Writes the output's rows, and returns the largest magnitude in them as fp32 bits.
  std::uint32_t (*compute)(const Operation& operation, std::span<const std::byte* const> inputs,
                           std::byte* output);
};

// Indexed by Engine.
inline constexpr auto engines = std::to_array<EngineInfo>({
    {"bypass", "bypass", Block::bypass, bypass_interrupt, decode_bypass, cycles_of,
     compute_elementwise},
    {"ew_add", "add", Block::ew_add, add_interrupt, decode_add, cycles_of, compute_elementwise},
});

constexpr const EngineInfo& info(Engine engine) {
  return engines[static_cast<std::size_t>(engine)];
}

// The engine that owns a block of registers; none for the shared block.
constexpr std::optional<Engine> engine_of(Block block) {
  for (std::size_t i = 0; i < engines.size(); ++i) {
    if (engines[i].block == block) return static_cast<Engine>(i);
  }
  return std::nullopt;
}

}  // namespace presil::fpga
