// Byte ranges, and rows of them.
#pragma once

#include <algorithm>
#include <cstdint>

namespace presil {

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t unit) {
  return (value + unit - 1) / unit * unit;
}

struct Range {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  [[nodiscard]] bool empty() const { return begin >= end; }
  [[nodiscard]] std::uint64_t size() const { return empty() ? 0 : end - begin; }
  [[nodiscard]] Range operator&(Range other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  // The whole 4 KiB pages that it touches.
  [[nodiscard]] Range pages() const {
    constexpr std::uint64_t page = 4096;
    if (empty()) return {};
    return {begin / page * page, (end + page - 1) / page * page};
  }
  bool operator==(const Range&) const = default;
};

// Within `extent`, the first `row_bytes` of every `pitch`. The last row may be cut short.
struct Strided {
  Range extent;
  std::uint64_t row_bytes = 0;
  std::uint64_t pitch = 0;

  [[nodiscard]] bool dense() const { return row_bytes >= pitch || row_bytes >= extent.size(); }

  // What lies between rows that are not dense.
  [[nodiscard]] Strided padding() const {
    return {{extent.begin + row_bytes, extent.end}, pitch - row_bytes, pitch};
  }

  [[nodiscard]] Range first_run(Range within) const {
    within = within & extent;
    if (within.empty() || dense()) return within;
    const std::uint64_t column = (within.begin - extent.begin) % pitch;
    const std::uint64_t row = within.begin - column + (column < row_bytes ? 0 : pitch);
    return within & Range{row, row + row_bytes};
  }

  template <typename Function>
  void for_each(Range within, Function visit) const {
    within = within & extent;
    if (within.empty()) return;
    if (dense()) return visit(within);
    const std::uint64_t first_row = within.begin - (within.begin - extent.begin) % pitch;
    for (std::uint64_t row = first_row; row < within.end; row += pitch) {
      if (const Range run = within & Range{row, row + row_bytes}; !run.empty()) visit(run);
    }
  }
  bool operator==(const Strided&) const = default;
};

// An operand as a command gives it: `rows` runs of `row_bytes`, `pitch_bytes` apart. Recordings
// store these fields in this order. For arithmetic on its bytes, take strided().
struct RowLayout {
  std::uint64_t address = 0;
  std::uint64_t row_bytes = 0;
  std::uint64_t pitch_bytes = 0;  // at least row_bytes
  std::uint64_t rows = 0;

  // From its first byte to its last, with the padding.
  [[nodiscard]] std::uint64_t extent() const {
    return rows == 0 || row_bytes == 0 ? 0 : (rows - 1) * pitch_bytes + row_bytes;
  }
  [[nodiscard]] std::uint64_t data_bytes() const { return rows * row_bytes; }

  // Its bytes, as offsets from `origin`.
  [[nodiscard]] Strided strided(std::uint64_t origin = 0) const {
    const std::uint64_t begin = address - origin;
    return {{begin, begin + extent()}, row_bytes, pitch_bytes};
  }
  bool operator==(const RowLayout&) const = default;
};

}  // namespace presil
