// What a mapping of registers leads to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace presil::fpga {

// An offset is Mapping::offset and the distance from the start of the mapping. No access crosses a
// page.
class Registers {
 public:
  virtual void load(std::uint64_t offset, std::span<std::byte> bytes) = 0;
  virtual void store(std::uint64_t offset, std::span<const std::byte> bytes) = 0;

 protected:
  ~Registers() = default;
};

}  // namespace presil::fpga
