// Which buffer lies at an address, or lay there lately.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "sim/board/memory/buffer.h"

namespace presil::fpga {

// Addresses as the device or as a process has them.
enum class Space { physical, program };

class BufferMap {
 public:
  struct Live {
    Buffer* buffer = nullptr;
    std::uint64_t offset = 0;  // of the address
  };
  struct Freed {
    Range addresses;
    std::uint64_t base;  // the address of the buffer's first byte
    Allocation allocation;
    Origin freed;
  };

  explicit BufferMap(Space space) : space_(space) {}
  [[nodiscard]] Space space() const { return space_; }

  // `base` is where the buffer's first byte is, or would be.
  void add(Range addresses, std::uint64_t base, Buffer& buffer);
  // The addresses are of one buffer, whose others stay.
  void remove(Range addresses, const Origin& freed);

  // Each has null if there is none.
  [[nodiscard]] Live find(std::uint64_t address) const;
  [[nodiscard]] const Freed* find_freed(std::uint64_t address) const;

 private:
  struct Entry {
    Range addresses;
    std::uint64_t base;
    Buffer* buffer;
  };

  Space space_;
  std::map<std::uint64_t, Entry> live_;
  std::deque<Freed> freed_;
};

}  // namespace presil::fpga
