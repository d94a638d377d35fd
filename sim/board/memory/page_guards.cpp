#include "sim/board/memory/page_guards.h"

namespace presil::fpga {

Range PageGuards::run_at(std::uint64_t offset) const {
  return range_of(guards_.find(offset)->first);
}

void PageGuards::for_each(Range pages, const std::function<void(Range, Guard)>& visit) const {
  for_each_part(guards_, pages, visit);
}

void PageGuards::set(Range pages, Guard guard) {
  if (is_all(guards_, pages, guard)) return;
  guards_.set({interval_of(pages), guard});
  on_change_(pages);
}

void PageGuards::allow_reads(Range pages) {
  for_each(pages, [&](Range part, Guard guard) {
    if (guard == Guard::closed) set(part, Guard::read_only);
  });
}

}  // namespace presil::fpga
