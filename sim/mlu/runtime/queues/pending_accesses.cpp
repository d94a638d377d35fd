#include "sim/mlu/runtime/queues/pending_accesses.h"

#include <algorithm>

namespace presil::mlu {
namespace {

constexpr std::ptrdiff_t recent_lists = 8;  // that a new one is compared with
constexpr std::size_t work_bytes = 512;     // about, with its stack

struct Bytes {
  std::int64_t begin;
  std::int64_t end;
};

// In ascending order, with neighbours joined.
std::vector<Bytes> spans_of(const Deferred& regions) {
  std::vector<Bytes> all;
  regions.for_each([&](const Region& region, const Touch&) {
    region.joined().for_each(
        [&](std::int64_t begin, std::int64_t bytes) { all.push_back({begin, begin + bytes}); });
  });
  std::ranges::sort(all, {}, &Bytes::begin);
  std::vector<Bytes> joined;
  for (const Bytes& span : all) {
    if (!joined.empty() && span.begin <= joined.back().end) {
      joined.back().end = std::max(joined.back().end, span.end);
    } else {
      joined.push_back(span);
    }
  }
  return joined;
}

}  // namespace

std::size_t PendingAccesses::add(const WorkPointer& work, Deferred regions) {
  latest_ = work->id.number;
  low_ = std::min(low_, regions.low());
  high_ = std::max(high_, regions.high());
  // A loop launches the same kernels on the same bytes again and again.
  const auto recent = lists_.end() - std::min(std::ssize(lists_), recent_lists);
  const auto same = std::ranges::find(recent, lists_.end(), regions, &List::regions);
  if (same != lists_.end()) {
    same->work = work;
    std::rotate(same, same + 1, lists_.end());
    return 0;
  }
  const std::size_t bytes = work_bytes + regions.bytes() + regions.offset_bytes();
  lists_.push_back({work, std::move(regions)});
  return bytes;
}

void PendingAccesses::enter_lists() {
  for (const List& list : lists_) {
    for (const Bytes& span : spans_of(list.regions)) {
      entered_.set({Map::interval_type::right_open(span.begin, span.end), list.work});
    }
  }
  lists_.clear();
}

std::optional<PendingAccesses::Overlap> PendingAccesses::find(const Deferred& regions,
                                                              std::uint64_t finished) {
  if (latest_ <= finished || regions.high() <= low_ || high_ <= regions.low()) return std::nullopt;
  enter_lists();
  for (const Bytes& span : spans_of(regions)) {
    const auto [first, last] =
        entered_.equal_range(Map::interval_type::right_open(span.begin, span.end));
    for (const auto& [bytes, work] : std::ranges::subrange(first, last)) {
      if (work->id.number <= finished) continue;
      return Overlap{work, std::max(span.begin, bytes.lower()), std::min(span.end, bytes.upper())};
    }
  }
  return std::nullopt;
}

}  // namespace presil::mlu
