// What a whole job must leave, by the oracle.
#pragma once

#include <cmath>
#include <cstring>
#include <span>
#include <vector>

#include "sim/board/stimulus/job.h"
#include "testbench/models/fpga/oracle.h"

namespace presil::fpga::oracle {

struct Expected {
  std::vector<std::byte> memory;
  std::uint64_t scale;
};

// For a job that restarts the scale, and has an exact function. Memory starts at memory_base.
inline Expected expected_of(const stimulus::Job& job, std::span<const std::byte> memory) {
  std::vector<std::byte> after(memory.begin(), memory.end());
  const ModeInfo& mode = info(job.function.mode);
  const auto input = [&](std::uint64_t base, std::size_t i) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &memory[base - memory_base + i * size_of(mode.input)], size_of(mode.input));
    return bits;
  };
  double largest = 0;
  for (std::size_t i = 0; i < job.elements(); ++i) {
    if (i % job.rows.pitch >= job.rows.width) continue;
    const std::uint32_t bits = exact(job.function, input(job.x, i), input(job.y, i));
    std::memcpy(&after[job.out - memory_base + i * size_of(mode.output)], &bits,
                size_of(mode.output));
    largest = std::fmax(largest, std::abs(decode(mode.output, bits)));
  }
  return {std::move(after), scale(encode(Type::fp32, largest))};
}

}  // namespace presil::fpga::oracle
