// One element of a tensor, given as its bits: a signed integer, or else fp16 or fp32.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace presil {

struct Element {
  std::uint32_t bits;
  std::size_t bytes;
  bool is_real;

  static Element at(const std::byte* elements, std::size_t index, std::size_t bytes, bool is_real);

  [[nodiscard]] double value() const;
  [[nodiscard]] std::string hex() const;   // "0x3c00"
  [[nodiscard]] std::string text() const;  // "0x3c00 (1)", with digits enough to tell two apart
};

}  // namespace presil
