// Hands out ranges of whole pages, best fit first. A freed range stays in quarantine for a while,
// so that a dangling address goes on pointing at nothing.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>

#include "sim/board/memory/intervals.h"

namespace presil::fpga {

class RangeAllocator {
 public:
  // A range is in quarantine until this many have been freed after it, or a quarter of the space.
  static constexpr std::size_t max_quarantined = 16'384;

  explicit RangeAllocator(Range space);

  // With `gap` a page after the range stays unused too, unless space is short.
  std::optional<Range> take(std::uint64_t bytes, std::uint64_t alignment, bool gap);
  // The same, but for a range that shares no page with `avoided`.
  std::optional<Range> take(std::uint64_t bytes, std::uint64_t alignment, bool gap,
                            const IntervalSet& avoided);
  void give_back(Range range);

 private:
  std::optional<Range> fit(std::uint64_t bytes, std::uint64_t alignment);
  void cut(Range hole, Range taken);
  void add_hole(Range hole);
  void remove_hole(Range hole);
  void release_oldest();

  std::map<std::uint64_t, std::uint64_t> holes_;               // begin, end
  std::set<std::pair<std::uint64_t, std::uint64_t>> by_size_;  // size, begin
  std::set<std::uint64_t> gaps_;
  std::deque<Range> quarantine_;
  std::uint64_t quarantine_bytes_ = 0;
  std::uint64_t max_quarantine_bytes_;
};

}  // namespace presil::fpga
