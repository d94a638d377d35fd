// A board file of the family "soc": the user's own designs, and buffers for their DMA.
#pragma once

#include <span>

#include "models/boards/board_file.h"
#include "sim/rtl/adapter/clock_rate.h"
#include "sim/rtl/build/own_ports.h"

namespace presil::soc_board {

inline constexpr std::uint64_t first_device_address = 0xA000'0000;
inline constexpr std::uint64_t usual_device_bytes = 0x1'0000;

// Bits of a device's registers that differ between a model and RTL, or from run to run.
struct Uncompared {
  // By the offset of each 32-bit word from the device's address.
  std::map<std::uint64_t, std::uint32_t> masks;

  // What a read at that offset gave, with those bits cleared.
  [[nodiscard]] std::string without(std::uint64_t offset, std::span<const std::byte> bytes) const;
};

// The likely fix of a finding about the register at that offset.
std::string advice_to_leave_out(std::uint64_t offset);

struct DeviceEntry {
  std::string name;
  std::string where;  // "FILE:LINE"
  std::uint64_t address = 0;
  std::uint64_t size = 0;  // of each slave port's window
  std::string model;       // the library of its SystemC model, or nothing
  Uncompared uncompared;
  rtl::DesignSources sources;  // with no files if it has only a model
  rtl::WiringKeys keys;
  std::vector<rtl::ClockRate> clock_rates;  // of the clocks that are not the board's
  std::vector<std::size_t> mapped_buffers;  // UIO maps after those of its slave ports
  bool sees_physical_addresses = false;     // else a slave port gets the offset into its window
  bool starts_random = false;               // else each variable with no initial value starts as 0

  [[nodiscard]] bool has_model() const { return !model.empty(); }
  [[nodiscard]] bool has_rtl() const { return !sources.files.empty(); }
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
  [[nodiscard]] bool has_any_model() const;
  // "byte 64 of udmabuf0", or the address if no buffer has it.
  [[nodiscard]] std::string place_of(std::uint64_t address) const;
};

bool is_soc(const BoardSource& source);

// Throws Error.
Description read_description(const BoardSource& source);

}  // namespace presil::soc_board
