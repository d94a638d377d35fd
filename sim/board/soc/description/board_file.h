// A board file of the family "soc": the user's own designs, and buffers for their DMA.
#pragma once

#include "models/boards/board_file.h"
#include "sim/rtl/build/own_ports.h"

namespace presil::soc_board {

inline constexpr std::uint64_t first_device_address = 0xA000'0000;
inline constexpr std::uint64_t usual_device_bytes = 0x1'0000;

struct DeviceEntry {
  std::string name;
  std::string where;  // "FILE:LINE"
  std::uint64_t address = 0;
  std::uint64_t size = 0;  // of each slave port's window
  rtl::DesignSources sources;
  rtl::WiringKeys keys;
  std::vector<std::size_t> mapped_buffers;  // UIO maps after those of its slave ports
  bool sees_physical_addresses = false;     // else a slave port gets the offset into its window
  bool starts_random = false;               // else each variable with no initial value starts as 0
};

struct BufferEntry {
  std::string name;
  std::string where;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  bool is_coherent = false;
  bool is_reserved = false;  // it has an address of the user's choice
};

struct Description {
  std::string name;
  double clock_mhz = 100;
  std::uint32_t memory_latency_cycles = 20;
  std::vector<DeviceEntry> devices;
  std::vector<BufferEntry> buffers;

  [[nodiscard]] std::uint64_t period_ps() const;
};

bool is_soc(const BoardSource& source);

// Throws Error.
Description read_description(const BoardSource& source);

}  // namespace presil::soc_board
