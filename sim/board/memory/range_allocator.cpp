#include "sim/board/memory/range_allocator.h"

#include <vector>

namespace presil::fpga {

RangeAllocator::RangeAllocator(Range space) : max_quarantine_bytes_(space.size() / 4) {
  add_hole(space);
}

void RangeAllocator::remove_hole(Range hole) {
  holes_.erase(hole.begin);
  by_size_.erase({hole.size(), hole.begin});
}

void RangeAllocator::add_hole(Range hole) {
  if (hole.empty()) return;
  if (const auto after = holes_.find(hole.end); after != holes_.end()) {
    hole.end = after->second;
    remove_hole({after->first, after->second});
  }
  if (auto before = holes_.lower_bound(hole.begin);
      before != holes_.begin() && (--before)->second == hole.begin) {
    hole.begin = before->first;
    remove_hole({before->first, before->second});
  }
  holes_[hole.begin] = hole.end;
  by_size_.emplace(hole.size(), hole.begin);
}

void RangeAllocator::cut(Range hole, Range taken) {
  remove_hole(hole);
  add_hole({hole.begin, taken.begin});
  add_hole({taken.end, hole.end});
}

void RangeAllocator::release_oldest() {
  add_hole(quarantine_.front());
  quarantine_bytes_ -= quarantine_.front().size();
  quarantine_.pop_front();
}

std::optional<Range> RangeAllocator::fit(std::uint64_t bytes, std::uint64_t alignment) {
  for (;; release_oldest()) {
    if (const auto found = by_size_.lower_bound({bytes + alignment - page_bytes, 0});
        found != by_size_.end()) {
      const auto [size, begin] = *found;
      const Range range{round_up(begin, alignment), round_up(begin, alignment) + bytes};
      cut({begin, begin + size}, range);
      return range;
    }
    if (quarantine_.empty()) return std::nullopt;
  }
}

std::optional<Range> RangeAllocator::take(std::uint64_t bytes, std::uint64_t alignment, bool gap) {
  auto range = gap ? fit(bytes + page_bytes, alignment) : std::nullopt;
  if (!range) return fit(bytes, alignment);
  range->end -= page_bytes;
  gaps_.insert(range->end);
  return range;
}

std::optional<Range> RangeAllocator::take(std::uint64_t bytes, std::uint64_t alignment, bool gap,
                                          const IntervalSet& avoided) {
  std::vector<Range> rejected;
  std::optional<Range> range = take(bytes, alignment, gap);
  while (range && overlaps(avoided, *range)) {
    rejected.push_back(*range);
    range = take(bytes, alignment, gap);
  }
  for (const Range unused : rejected) give_back(unused);
  return range;
}

void RangeAllocator::give_back(Range range) {
  if (gaps_.erase(range.end) != 0) range.end += page_bytes;
  while (quarantine_bytes_ > max_quarantine_bytes_ || quarantine_.size() >= max_quarantined)
    release_oldest();
  quarantine_.push_back(range);
  quarantine_bytes_ += range.size();
}

}  // namespace presil::fpga
