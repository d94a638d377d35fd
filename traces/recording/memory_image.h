// An FPGA's memory as a recording's Memory events give it. Only pages that they touch take room.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "traces/events/events.h"

namespace presil::recording {

class MemoryImage {
 public:
  static constexpr std::uint64_t size = std::uint64_t{1} << 32;

  MemoryImage();  // all zeros; throws Error
  ~MemoryImage();
  MemoryImage(const MemoryImage&) = delete;
  MemoryImage& operator=(const MemoryImage&) = delete;

  void apply(const event::Memory& memory);
  [[nodiscard]] std::byte* at(std::uint64_t address) const { return bytes_ + address; }

 private:
  std::byte* bytes_;
};

// Where two copies of an operand differ. Each pointer is to a first byte.
struct Difference {
  std::uint64_t elements = 0;  // that differ
  std::uint64_t index = 0;     // of the first, without the padding between rows
  std::uint64_t offset = 0;    // of its first byte
  std::uint32_t left = 0;
  std::uint32_t right = 0;
};
std::optional<Difference> compare(const event::Operand& operand, const std::byte* left,
                                  const std::byte* right);

}  // namespace presil::recording
