#include "sim/mlu/checks/deferred.h"

#include <sys/mman.h>

#include <boost/align/align_down.hpp>
#include <cstring>

namespace presil::mlu {
namespace {

constexpr std::size_t recent_entries = 8;
constexpr std::size_t huge_page = 2 << 20;

}  // namespace

// Kernels often use one list for several operands.
std::size_t Deferred::keep(std::span<const std::uint32_t> offsets) {
  const std::size_t last = offsets_.size() - offsets.size();
  if (offsets.size() <= offsets_.size() &&
      std::memcmp(offsets.data(), &offsets_[last], offsets.size_bytes()) == 0) {
    return last;
  }
  constexpr std::size_t all = (max_offset_bytes + huge_page) / sizeof(std::uint32_t);
  if (offset_bytes() > huge_page && offsets_.capacity() < all) {
    // Faults on small pages would cost more than the shadow does.
    offsets_.reserve(all);
    constexpr std::size_t page_bytes = 4096;
    madvise(boost::alignment::align_down(static_cast<void*>(offsets_.data()), page_bytes),
            max_offset_bytes, MADV_HUGEPAGE);
  }
  offsets_.insert(offsets_.end(), offsets.begin(), offsets.end());
  return offsets_.size() - offsets.size();
}

void Deferred::add(const Region& region, const Touch& touch) {
  Entry entry{region, touch, unlisted};
  if (region.offsets != nullptr) {
    entry.list = keep({region.offsets->each, static_cast<std::size_t>(region.count)});
    entry.region.offsets = nullptr;
  }
  const std::size_t recent = region.segments() == 1 ? 0 : std::min(entries_.size(), recent_entries);
  if (std::ranges::count(std::span(entries_).last(recent), entry) != 0) return;
  entries_.push_back(entry);
  low_ = std::min(low_, region.low());
  high_ = std::max(high_, region.high());
}

}  // namespace presil::mlu
