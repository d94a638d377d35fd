// The byte ranges that the board's memory is described in.
#pragma once

#include <functional>

#include "models/base/strided.h"
#include "models/fpga/params.h"

namespace presil::fpga {

using presil::Range;
using presil::Strided;
using Visit = std::function<void(Range)>;

inline bool holds(Range range, std::uint64_t address) {
  return address >= range.begin && address < range.end;
}

// The same bytes, counted from `to` in the place of `from`.
inline Range rebased(Range range, std::uint64_t from, std::uint64_t to) {
  return range.empty() ? Range{} : Range{range.begin - from + to, range.end - from + to};
}

// A length that would pass the end of all addresses is cut short.
inline Range range_at(std::uint64_t address, std::uint64_t length) {
  return {address, address + std::min(length, ~address / 2)};
}

}  // namespace presil::fpga
