// Hands out ranges of whole pages, best fit first. A freed range rests before it is used again, so
// that a dangling address goes on pointing at nothing.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>

#include "sim/board/memory/range.h"

namespace presil::fpga {

class RangeAllocator {
 public:
  // A range rests until this many have been freed after it, or a quarter of the space.
  static constexpr std::size_t max_quarantined = 16'384;

  explicit RangeAllocator(Range space);

  // With `gap` a page after the range stays unused too, unless space is short.
  std::optional<Range> take(std::uint64_t bytes, std::uint64_t alignment, bool gap);
  // Takes what is free of this very range.
  void take_at(Range range);
  void give_back(Range range);

 private:
  std::optional<Range> fit(std::uint64_t bytes, std::uint64_t alignment);
  void cut(Range hole, Range taken);
  void add_hole(Range hole);
  void remove_hole(Range hole);
  void wake_oldest();

  std::map<std::uint64_t, std::uint64_t> holes_;               // begin, end
  std::set<std::pair<std::uint64_t, std::uint64_t>> by_size_;  // size, begin
  std::set<std::uint64_t> gaps_;
  std::deque<Range> quarantine_;
  std::uint64_t quarantine_bytes_ = 0;
  std::uint64_t max_quarantine_bytes_;
};

}  // namespace presil::fpga
