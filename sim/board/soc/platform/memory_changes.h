// Finds what the CPU has changed in memory, by keeping a copy of all that a recording has of it.
#pragma once

#include <functional>
#include <unordered_map>

#include "traces/bytes/sparse_bytes.h"

namespace presil::soc_board {

class MemoryChanges {
 public:
  using Visit = std::function<void(std::uint64_t address, std::span<const std::byte> bytes)>;

  // Memory now holds those bytes at that address. Visits each run that differs from the copy.
  void find(std::uint64_t address, std::span<const std::byte> bytes, const Visit& visit);
  // The recording has these already.
  void note(std::uint64_t address, std::span<const std::byte> bytes);

 private:
  using Page = std::array<std::byte, sparse_page_bytes>;

  std::unordered_map<std::uint64_t, Page> pages_;  // but for those that were always zeros
};

}  // namespace presil::soc_board
