// The buffers of cnrtHostMalloc. Each has pages of its own between two that no one may touch, and
// ends as close to the second as its alignment allows. A freed one stays closed for a while.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>

#include "models/base/finding.h"

namespace presil::mlu {

class PinnedMemory {
 public:
  struct Buffer {
    std::byte* begin;
    std::size_t bytes;
    std::span<std::byte> pages;
    bool live = true;
    Stack allocated{};
    Stack freed{};
  };

  // Null if the host has no room.
  Buffer* allocate(std::size_t bytes);
  void release(const Buffer& buffer, Stack freed);

  // The buffer, live or freed, whose pages or guard pages have this address.
  [[nodiscard]] const Buffer* find(std::uintptr_t address) const;

  // What host code has done if it has touched that byte, which is not of a live buffer.
  static Finding describe_stray(const Buffer& buffer, std::uintptr_t address, const char* verb);
  // The same for a write to the unused bytes of the buffer's pages, if there has been one.
  static std::optional<Finding> check_padding(const Buffer& buffer);
  static void add_lifetime(Finding& finding, const Buffer& buffer);

 private:
  std::map<std::uintptr_t, Buffer, std::greater<>> buffers_;  // by their first guard page
  std::deque<std::uintptr_t> freed_;                          // oldest first
};

}  // namespace presil::mlu
