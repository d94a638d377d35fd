// What a board file says about an FPGA board.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>

#include "models/base/strided.h"

namespace presil::fpga {

// The driver interface that a board speaks.
enum class Interface { v1, v2, v2_int8, kd };

inline constexpr std::uint64_t memory_base = 0x2000'0000;
inline constexpr std::uint64_t bus_limit = std::uint64_t{1} << 32;  // addresses have 32 bits
inline constexpr std::uint64_t page_bytes = 4096;

inline constexpr std::uint32_t max_bursts_in_flight = 32;

// The shape of the DMA. The RTL has a parameter for each.
struct DmaShape {
  std::uint32_t bus_bits = 128;
  std::uint32_t burst_beats = 16;  // bursts never cross a multiple of this, so none crosses 4 KiB
  std::uint32_t bursts_in_flight = 8;  // for each operand

  bool operator==(const DmaShape&) const = default;
};

// What the convolution engine multiplies in one cycle: so many filters, by so many of their
// elements, for so many rows of the output. Pooling and depthwise layers use the last two.
struct ArrayShape {
  std::uint32_t filters = 32;
  std::uint32_t channels = 16;
  std::uint32_t rows = 3;
};

struct Params {
  std::string name;
  Interface interface = Interface::v2;
  std::uint64_t memory_bytes = 0;  // device memory starts at memory_base
  double clock_mhz = 200;
  DmaShape dma;
  ArrayShape array;
  std::uint32_t memory_latency_cycles = 40;  // to a read's first beat, and to a write's response
  std::uint64_t register_ns = 100;           // each register access

  // Simulated time that the CPU's side takes. The caller of Platform charges these.
  std::uint64_t ioctl_ns = 0;          // each ioctl, mmap or munmap
  std::uint64_t cache_ns_per_kib = 0;  // more for a flush or an invalidate

  [[nodiscard]] std::uint64_t period_ps() const { return std::llround(1e6 / clock_mhz); }
};

}  // namespace presil::fpga
