// Byte ranges, and rows of them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include "models/fpga/params.h"

namespace presil::fpga {

struct Range {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  [[nodiscard]] bool empty() const { return begin >= end; }
  [[nodiscard]] std::uint64_t size() const { return empty() ? 0 : end - begin; }
  [[nodiscard]] Range operator&(Range other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  // The whole pages that it touches.
  [[nodiscard]] Range pages() const {
    return empty() ? Range{} : Range{begin / page_bytes * page_bytes, round_up(end, page_bytes)};
  }
  bool operator==(const Range&) const = default;
};

using Visit = std::function<void(Range)>;

// Within `extent`, the first `row_bytes` of every `pitch`.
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
    for (std::uint64_t row = within.begin - (within.begin - extent.begin) % pitch; row < within.end;
         row += pitch) {
      if (const Range run = within & Range{row, row + row_bytes}; !run.empty()) visit(run);
    }
  }
  bool operator==(const Strided&) const = default;
};

}  // namespace presil::fpga
