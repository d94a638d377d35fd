// The operation that both contestants give to each design.
#pragma once

#include <cstdint>

#include "sim/board/stimulus/job.h"

namespace presil::bench {

enum ScalerRegister : std::uint8_t { control, status, source, destination, count, factor };

inline constexpr std::uint32_t scaler_words = 200'000;
inline constexpr std::uint32_t scaler_factor = 3;
inline constexpr int rounds = 5;                            // of which the best counts
inline constexpr std::uint32_t memory_latency_cycles = 20;  // as a board has by default

// For presil's FPGA design: 1 + 2 = 3 in fp16, with the operands from that address on.
inline constexpr std::uint16_t fp16_one = 0x3C00;
inline constexpr std::uint16_t fp16_two = 0x4000;
inline constexpr std::uint16_t fp16_three = 0x4200;
inline constexpr std::size_t fpga_elements = 200'000;
inline constexpr std::size_t twenty_fpgas_elements = 20'000;

inline fpga::stimulus::Job add_job(std::size_t elements, std::uint64_t address) {
  const std::size_t bytes = elements * sizeof(std::uint16_t);
  return {.function = {fpga::Mode::add_fp16, fpga::Activation::none, 0, fp16_one, fp16_one},
          .rows = {elements, elements, 1},
          .x = address,
          .y = address + bytes,
          .out = address + (2 * bytes)};
}

}  // namespace presil::bench
