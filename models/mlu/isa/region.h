// The bytes that one operand of a builtin covers.
#pragma once

#include <algorithm>
#include <cstdint>

namespace presil::mlu {

// Valid while one builtin runs.
struct Offsets {
  const std::uint32_t* each;
  std::uint32_t lowest;
  std::uint32_t highest;
};

// Segments of equal size in up to two dimensions. Segment (i, j) starts at
// begin + i * stride + j * stride1, or with a list of two or more offsets at begin + offsets[i].
struct Region {
  std::int64_t begin = 0;
  std::int64_t bytes = 0;
  std::int64_t count = 1;
  std::int64_t stride = 0;
  std::int64_t count1 = 1;
  std::int64_t stride1 = 0;
  const Offsets* offsets = nullptr;

  bool operator==(const Region&) const = default;
  [[nodiscard]] std::int64_t segments() const { return count * count1; }

  [[nodiscard]] std::int64_t start(std::int64_t i, std::int64_t j = 0) const {
    return begin + (offsets != nullptr ? offsets->each[i] : i * stride + j * stride1);
  }

  // The lowest address, and the one after the highest.
  [[nodiscard]] std::int64_t low() const {
    if (segments() == 1) return begin;
    if (offsets != nullptr) return begin + offsets->lowest;
    return begin + std::min<std::int64_t>(0, (count - 1) * stride) +
           std::min<std::int64_t>(0, (count1 - 1) * stride1);
  }
  [[nodiscard]] std::int64_t high() const {
    if (segments() == 1) return begin + bytes;
    if (offsets != nullptr) return begin + offsets->highest + bytes;
    return begin + bytes + std::max<std::int64_t>(0, (count - 1) * stride) +
           std::max<std::int64_t>(0, (count1 - 1) * stride1);
  }

  // The same bytes, with neighbouring segments joined.
  [[nodiscard]] Region joined() const {
    if (offsets != nullptr || (count != 1 && stride != bytes)) return *this;
    const std::int64_t row = bytes * count;
    if (count1 == 1 || stride1 == row) return {begin, row * count1};
    return {begin, row, count1, stride1};
  }

  // Calls visit(address, bytes) for each segment, in the order of a copy.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (std::int64_t j = 0; j < count1; ++j) {
      for (std::int64_t i = 0; i < count; ++i) visit(start(i, j), bytes);
    }
  }

  // The same for the bytes between two offsets, which count without the gaps.
  template <typename Visit>
  void for_part(std::int64_t from, std::int64_t to, Visit visit) const {
    if (segments() == 1) return visit(begin + from, to - from);
    for (std::int64_t segment = from / bytes; from < to; ++segment) {
      const std::int64_t end = std::min(to, (segment + 1) * bytes);
      visit(start(segment % count, segment / count) + from - segment * bytes, end - from);
      from = end;
    }
  }
};

}  // namespace presil::mlu
