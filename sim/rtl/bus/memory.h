#pragma once

#include <cstddef>
#include <span>

#include "models/base/strided.h"

namespace presil::rtl {

struct Burst;

// What one master reads and writes. Each access lies within one page, and may throw FinalFinding.
class Memory {
 public:
  // The master has asked for a burst. Its accesses follow later.
  virtual void on_request(const Burst& /*burst*/, bool /*writes*/) {}
  // Returns where the first of the bytes is, or null for DECERR.
  virtual const std::byte* for_reading(Range addresses) = 0;
  // Returns false for DECERR.
  virtual bool write(std::uint64_t address, std::span<const std::byte> bytes) = 0;

 protected:
  ~Memory() = default;
};

// What one master has done so far.
struct MasterCounts {
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_written = 0;
  std::uint64_t busy_cycles = 0;   // with a burst in flight
  std::uint64_t stall_cycles = 0;  // in which a valid waited for its ready
};

}  // namespace presil::rtl
