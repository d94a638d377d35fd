// Executable copies of instructions, each ended by a return. A copy's memory operand is the scratch
// area, so running it gives the instruction's exact result, flags included, and touches nothing.
#pragma once

#include <cstddef>

struct ZydisEncoderRequest_;

namespace presil::x86 {

class Copies {
 public:
  Copies();
  ~Copies();
  Copies(const Copies&) = delete;
  Copies& operator=(const Copies&) = delete;

  static constexpr std::size_t capacity = 16'384;

  // Replaces copy number `slot`. Null if the instruction cannot be encoded.
  const void* make(std::size_t slot, ZydisEncoderRequest_ request);

  [[nodiscard]] std::byte* scratch() const { return area_; }

 private:
  std::byte* area_;  // a page of scratch, then the copies
};

}  // namespace presil::x86
