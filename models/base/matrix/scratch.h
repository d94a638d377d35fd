// Working memory that is kept from one call to the next.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace presil::matrix {

class Scratch {
 public:
  static constexpr std::size_t line_bytes = 64;

  // Room for `count` elements of any value, from the start of a cache line. One more line may be
  // read and written after them.
  template <typename T>
  T* take(std::size_t count) {
    const std::size_t lines = count * sizeof(T) / line_bytes + 2;
    if (lines > lines_.size()) lines_ = std::vector<Line>(lines);
    return reinterpret_cast<T*>(lines_.data());
  }

 private:
  struct alignas(line_bytes) Line {
    std::array<std::byte, line_bytes> bytes;
  };

  std::vector<Line> lines_;
};

}  // namespace presil::matrix
