// What a design wrote during one operation, held back until the operation ends.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "models/fpga/device_memory.h"
#include "models/fpga/operation.h"
#include "sim/rtl/bus/signals.h"

namespace presil::rtl {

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

  // The bus has up to 64 bytes.
  void begin(const fpga::Operand& output, std::uint32_t beat_bytes);

  // The bytes lie within one beat.
  void write(std::uint64_t address, std::span<const std::byte> bytes, std::uint64_t cycle) {
    const std::uint64_t offset = address - base_;
    if (offset >= bytes_.size()) return write_elsewhere(address, bytes, cycle);
    copy_beat(&bytes_[offset], bytes.data(), bytes.size());
    Beat& beat = beats_[offset >> beat_shift_];
    beat = {beat.strobe | lanes_of(address, bytes.size()), cycle};
  }

  // Has any beat of the output been written that holds one of these addresses?
  [[nodiscard]] bool has_any_in(Range addresses) const;
  // Puts the bytes that were written there on top of a copy of those addresses.
  void copy_written(Range addresses, std::byte* copy) const;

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
  [[nodiscard]] std::uint64_t lanes_of(std::uint64_t address, std::size_t bytes) const {
    return all_lanes_ >> (beat_bytes_ - bytes) << (address & (beat_bytes_ - 1));
  }
  [[nodiscard]] Range held() const { return {base_, base_ + bytes_.size()}; }
  void write_elsewhere(std::uint64_t address, std::span<const std::byte> bytes,
                       std::uint64_t cycle);

  std::uint32_t beat_bytes_ = 0;
  int beat_shift_ = 0;
  std::uint64_t all_lanes_ = 0;
  fpga::Operand output_;
  std::uint64_t base_ = 0;
  std::vector<std::byte> bytes_;  // the beats that the output touches
  std::vector<Beat> beats_;
  std::map<std::uint64_t, std::pair<Beat, std::array<std::byte, 64>>> elsewhere_;
};

}  // namespace presil::rtl
