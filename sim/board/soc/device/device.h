// One device of a board, whatever stands behind it: RTL, a SystemC model, or both in lockstep.
#pragma once

#include <functional>

#include "sim/board/memory/origin.h"
#include "sim/board/soc/description/layout.h"
#include "sim/rtl/bus/cpu_port.h"
#include "sim/rtl/bus/memory.h"

namespace presil::soc_board {

// A beat at one of a device's slave ports.
struct Access {
  std::size_t port = 0;
  std::uint64_t offset = 0;  // into the port's window
  bool writes = false;
  std::span<std::byte> bytes;  // a read fills them in
};

// For each master of one device, by its name.
using MemoryFor = std::function<rtl::Memory&(const std::string& master)>;

// What is around the devices: a program with its kernel drivers, or a replay.
struct Surroundings {
  std::function<rtl::Memory&(std::size_t device, const std::string& master)> memory_for;
  // What the devices see from that address to its page's end, with no check; or null for an
  // error response.
  std::function<const std::byte*(std::uint64_t address)> bytes_at;
  // Of the access in progress.
  std::function<fpga::Origin()> origin;
  std::function<void(Finding)> report;
  std::function<void(std::size_t device, bool is_high)> on_line;
};

// Each method that lets the device act may throw FinalFinding.
class Device {
 public:
  virtual ~Device() = default;

  virtual void reset() = 0;

  // Lets between 1 and that many cycles pass, and returns how many. It stops at the latest after a
  // cycle in which an access ends, the interrupt line changes, it settles, or pause() is called.
  virtual std::uint64_t run(std::uint64_t cycles) = 0;
  virtual void pause() = 0;
  // For how many cycles it is sure to do nothing.
  [[nodiscard]] virtual std::uint64_t quiet_cycles() const { return 0; }
  [[nodiscard]] virtual std::uint64_t cycle() const = 0;

  // Has it stopped changing? It then needs no cycles until the next access.
  [[nodiscard]] virtual bool is_settled() const = 0;
  // All that it holds, or nothing if that cannot be known. Valid until the next call.
  virtual const std::string* state() = 0;
  // Call it just after an access. After each call in one operation, the same accesses drive the
  // same random bits at the same times, so that the state can repeat.
  virtual void repeat_accesses() {}
  [[nodiscard]] virtual bool is_line_high() const = 0;

  // The board has had that many cycles. The access lasts until the port is no longer busy.
  virtual const rtl::CpuPort& begin_access(const Access& access, std::uint64_t cycle) = 0;
  virtual void end_access(const Access& /*access*/) {}

  [[nodiscard]] virtual const rtl::MasterCounts& counts(std::size_t master) const = 0;
  // Is all that the master still waits for the response to a write?
  [[nodiscard]] virtual bool lacks_only_responses(std::size_t /*master*/) const { return false; }
  virtual void set_memory_latency(std::uint32_t cycles) = 0;
  // What its masters wait for, as a sentence each.
  [[nodiscard]] virtual std::vector<std::string> unfinished() const { return {}; }

  virtual void begin_operation(std::uint64_t /*number*/, std::uint64_t /*cycle*/) {}
  // Of its pins since then; 0 without RTL, or if the run keeps no digests.
  virtual std::uint64_t pin_digest() { return 0; }
  // The run is over.
  virtual void finish() {}
};

// From the device's first window.
inline std::uint64_t offset_in(const DeviceLayout& device, const Access& access) {
  return (access.port * device.entry.size) + access.offset;
}

// As a slave port sees it.
inline rtl::CpuPort::Access on_bus(const DeviceLayout& device, const Access& access) {
  const std::uint64_t base =
      device.entry.sees_physical_addresses ? device.windows[access.port].begin : 0;
  return {access.writes, base + access.offset, access.bytes};
}

}  // namespace presil::soc_board
