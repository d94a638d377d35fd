#pragma once

#include <cstddef>
#include <span>

#include "models/base/strided.h"

namespace presil::rtl {

struct Burst;

// The values of RRESP and BRESP.
enum class Response : std::uint8_t { okay, exclusive_okay, slave_error, decode_error };

// An answer that a burst is to get although its addresses have memory.
struct ErrorResponse {
  Response response = Response::okay;  // for none
  std::uint32_t beat = 0;              // of a read, from 0; a write has one response
};

// What one master reads and writes. Each access lies within one page, and may throw FinalFinding.
class Memory {
 public:
  // The master has asked for a burst. Its accesses follow later.
  virtual ErrorResponse on_request(const Burst& /*burst*/, bool /*writes*/) { return {}; }
  // Returns where the first of the bytes is, or null for DECERR.
  virtual const std::byte* for_reading(Range addresses) = 0;
  // The beat of the writes that follow was taken that many cycles ago, ahead of its address.
  virtual void set_age_of_data(std::uint64_t /*cycles*/) {}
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
