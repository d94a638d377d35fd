#include "sim/mlu/runtime/queues/whole_pages.h"

#include <sys/mman.h>

#include <algorithm>
#include <ranges>

namespace presil::mlu {
namespace {

auto interval_of(WholePages::Range range) {
  return boost::icl::interval<std::uintptr_t>::right_open(range.begin, range.end);
}

}  // namespace

bool WholePages::add(Range range, bool readable) {
  if (range.begin >= range.end) return true;
  (readable ? read_only_ : closed_).add({interval_of(range), 1});
  return restore(range);
}

void WholePages::remove(Range range, bool readable) {
  if (range.begin >= range.end) return;
  open(range);
  (readable ? read_only_ : closed_).subtract({interval_of(range), 1});
  restore(range);
}

bool WholePages::has(std::uintptr_t address) const {
  return boost::icl::contains(read_only_, address) || boost::icl::contains(closed_, address);
}

// Only the range's pages that have a count.
bool WholePages::protect(const Counts& counts, Range range, int protection) {
  if (range.begin >= range.end) return true;
  bool succeeded = true;
  const auto [first, last] = counts.equal_range(interval_of(range));
  for (const auto& [pages, count] : std::ranges::subrange(first, last)) {
    const std::uintptr_t begin = std::max(range.begin, pages.lower());
    const std::uintptr_t end = std::min(range.end, pages.upper());
    succeeded &= mprotect(reinterpret_cast<void*>(begin), end - begin, protection) == 0;
  }
  return succeeded;
}

void WholePages::open(Range range) {
  protect(read_only_, range, PROT_READ | PROT_WRITE);
  protect(closed_, range, PROT_READ | PROT_WRITE);
}

bool WholePages::restore(Range range) {
  const bool succeeded = protect(read_only_, range, PROT_READ);
  return protect(closed_, range, PROT_NONE) && succeeded;
}

}  // namespace presil::mlu
