#include "sim/fpga_memory/written_bytes.h"

#include <boost/range/iterator_range_core.hpp>

namespace presil::fpga {
namespace {

auto overlapping(const auto& entries, Range range) {
  return range.empty() ? boost::make_iterator_range(entries.end(), entries.end())
                       : boost::make_iterator_range(entries.equal_range(interval_of(range)));
}

bool same_grid(const Strided& a, const Strided& b) {
  return !a.dense() && !b.dense() && a.row_bytes == b.row_bytes && a.pitch == b.pitch &&
         a.extent.begin % a.pitch == b.extent.begin % b.pitch;
}

}  // namespace

void WrittenBytes::add(const Strided& rows, const std::shared_ptr<const Job>& writer) {
  if (rows.extent.empty()) return;
  const auto set = [&](const Strided& part) {
    entries_.set({interval_of(part.extent), Entry{part, writer}});
  };
  const auto fits = [&](const auto& entry) { return same_grid(entry.second.rows, rows); };
  if (rows.dense() || holds({rows.extent})) return set({rows.extent});
  if (std::ranges::all_of(overlapping(entries_, rows.extent), fits)) return set(rows);
  rows.for_each(rows.extent, [&](Range row) { set({row}); });
}

void WrittenBytes::remove(Range range) {
  if (range.empty()) return;
  entries_.erase(interval_of(range));
  // What is left of an entry beside the range may be padding only.
  for (const std::uint64_t edge : {std::max<std::uint64_t>(range.begin, 1) - 1, range.end}) {
    const auto entry = entries_.find(edge);
    if (entry == entries_.end()) continue;
    const Range left = range_of(entry->first);
    const Strided& rows = entry->second.rows;
    bool any = rows.dense() || left.size() >= rows.pitch;
    if (!any) rows.for_each(left, [&](Range) { any = true; });
    if (!any) entries_.erase(interval_of(left));
  }
}

void WrittenBytes::for_each(Range within, const Visit& visit) const {
  for (const auto& [interval, entry] : overlapping(entries_, within)) {
    entry.rows.for_each(within & range_of(interval), std::cref(visit));
  }
}

void WrittenBytes::for_each_absent(Range within,
                                   const std::function<void(const Strided&, Range)>& visit) const {
  const auto visit_run = [&](Range run) {
    if (!run.empty()) visit({run}, run);
  };
  std::uint64_t next = within.begin;
  for (const auto& [interval, entry] : overlapping(entries_, within)) {
    const Range part = within & range_of(interval);
    visit_run({next, part.begin});
    if (!entry.rows.dense()) visit(entry.rows.padding(), part);
    next = part.end;
  }
  visit_run({next, within.end});
}

IntervalSet WrittenBytes::untouched_pages(Range pages) const {
  IntervalSet untouched(interval_of(pages));
  for (const auto& entry : overlapping(entries_, pages)) {
    untouched.subtract(interval_of(range_of(entry.first).pages()));
  }
  return untouched;
}

bool WrittenBytes::holds(const Strided& rows) const {
  std::uint64_t next = rows.extent.begin;
  for (const auto& [interval, entry] : overlapping(entries_, rows.extent)) {
    if (interval.lower() > next || !(entry.rows.dense() || same_grid(entry.rows, rows))) break;
    next = interval.upper();
  }
  return next >= rows.extent.end;
}

const Job& WrittenBytes::writer(std::uint64_t offset) const {
  return *entries_.find(offset)->second.writer;
}

}  // namespace presil::fpga
