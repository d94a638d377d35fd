// What a design wrote during one operation, held back until the operation ends in simulated time.
#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <vector>

#include "models/fpga/device_memory.h"
#include "models/fpga/operation.h"
#include "sim/rtl/plugin/plugin.h"

namespace presil::rtl {

// The usual width is one move, and not a call.
inline void copy_beat(void* to, const void* from, std::uint32_t bytes) {
  if (bytes == 16) {
    std::memcpy(to, from, 16);
  } else {
    std::memcpy(to, from, bytes);
  }
}

class WriteLog {
 public:
  struct Byte {
    std::uint64_t address;
    std::uint8_t value;
    std::uint64_t cycle;
  };

  // How the bytes written differ from the output's rows: the first of each sort, and how many.
  struct Audit {
    std::optional<Byte> stray;
    std::uint64_t strays = 0;
    std::optional<std::uint64_t> missed;
    std::uint64_t misses = 0;
  };

  explicit WriteLog(std::uint32_t beat_bytes);

  void begin(const fpga::Operand& output);

  // `address` is aligned to the bus.
  void write(std::uint64_t address, const Data& data, std::uint64_t strobe, std::uint64_t cycle) {
    const std::uint64_t offset = address - base_;
    if (offset >= bytes_.size() || strobe != all_lanes_) {
      return write_part(address, data, strobe, cycle);
    }
    copy_beat(&bytes_[offset], &data, beat_bytes_);
    beats_[offset >> beat_shift_] = {strobe, cycle};
  }

  [[nodiscard]] Audit audit() const;

  // Only the output's rows: a stray byte would look like the program's own fault.
  void commit(fpga::DeviceMemory& memory) const;

  // The output's extent. Bytes that were not written are undefined.
  [[nodiscard]] const std::byte* output() const {
    return bytes_.data() + (output_.address - base_);
  }
  [[nodiscard]] bool written(std::uint64_t address) const;
  [[nodiscard]] std::uint64_t cycle_of(std::uint64_t address) const;

 private:
  struct Beat {
    std::uint64_t strobe = 0;
    std::uint64_t cycle = 0;
  };

  // The lanes of the beat at `address` that lie in the output's rows. Call it for each beat in
  // turn, with `row` starting at the output's address.
  std::uint64_t lanes_in_rows(std::uint64_t address, std::uint64_t& row) const;
  void write_part(std::uint64_t address, const Data& data, std::uint64_t strobe,
                  std::uint64_t cycle);

  std::uint32_t beat_bytes_;
  int beat_shift_;
  std::uint64_t all_lanes_;
  fpga::Operand output_;
  std::uint64_t base_ = 0;
  std::vector<std::byte> bytes_;  // the beats that the output touches
  std::vector<Beat> beats_;
  std::map<std::uint64_t, std::pair<Beat, Data>> elsewhere_;
};

}  // namespace presil::rtl
