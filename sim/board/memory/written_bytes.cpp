#include "sim/board/memory/written_bytes.h"

#include <boost/range/iterator_range_core.hpp>

namespace presil::fpga {
namespace {

constexpr std::size_t max_layers = 32;

auto overlapping(const auto& entries, Range range) {
  return range.empty() ? boost::make_iterator_range(entries.end(), entries.end())
                       : boost::make_iterator_range(entries.equal_range(interval_of(range)));
}

// Wherever both extend to.
bool covers(const Strided& a, const Strided& b) {
  return a.dense() || (!b.dense() && a.row_bytes >= b.row_bytes && a.pitch == b.pitch &&
                       a.extent.begin % a.pitch == b.extent.begin % b.pitch);
}

}  // namespace

WrittenBytes::Entry& WrittenBytes::Entry::operator+=(const Entry& newer) {
  for (const Layer& layer : newer.layers) {
    std::erase_if(layers, [&](const Layer& old) { return covers(layer.rows, old.rows); });
    layers.push_back(layer);
  }
  return *this;
}

Range WrittenBytes::Entry::first_run(Range within) const {
  Range first;
  for (const Layer& layer : layers) {
    const Range run = layer.rows.first_run(within);
    if (run.empty()) continue;
    if (first.empty() || run.begin < first.begin ||
        (run.begin == first.begin && run.end > first.end)) {
      first = run;
    }
  }
  return first;
}

void WrittenBytes::add(const Strided& rows, const std::shared_ptr<const Job>& writer) {
  if (rows.extent.empty()) return;
  // Its interval bounds an entry, so one writer's dense entries are all equal, and join.
  const Entry dense{{{{Range{0, ~std::uint64_t{0}}}, writer}}};
  const auto set = [&](Range run) { entries_.set({interval_of(run), dense}); };
  if (rows.dense() || holds({rows.extent})) return set(rows.extent);
  const auto is_full = [](const auto& entry) { return entry.second.layers.size() >= max_layers; };
  if (std::ranges::any_of(overlapping(entries_, rows.extent), is_full)) {
    return rows.for_each(rows.extent, set);
  }
  entries_.add({interval_of(rows.extent), Entry{{{rows, writer}}}});
}

void WrittenBytes::remove(Range range) {
  if (range.empty()) return;
  entries_.erase(interval_of(range));
  // What is left of an entry beside the range may be padding only.
  for (const std::uint64_t edge : {std::max<std::uint64_t>(range.begin, 1) - 1, range.end}) {
    const auto entry = entries_.find(edge);
    if (entry == entries_.end()) continue;
    const Range left = range_of(entry->first);
    if (entry->second.first_run(left).empty()) entries_.erase(interval_of(left));
  }
}

Range WrittenBytes::first_run(Range within) const {
  for (const auto& [interval, entry] : overlapping(entries_, within)) {
    if (const Range run = entry.first_run(within & range_of(interval)); !run.empty()) return run;
  }
  return {};
}

void WrittenBytes::for_each(Range within, const Visit& visit) const {
  for (const auto& [interval, entry] : overlapping(entries_, within)) {
    Range part = within & range_of(interval);
    for (Range run; !(run = entry.first_run(part)).empty(); part.begin = run.end) visit(run);
  }
}

void WrittenBytes::for_each_absent(Range within,
                                   const std::function<void(const Strided&, Range)>& visit) const {
  std::uint64_t next = within.begin;
  const auto pass_over = [&](Range run) {
    if (const Range gap{next, run.begin}; !gap.empty()) visit({gap}, gap);
    next = run.end;
  };
  for (const auto& [interval, entry] : overlapping(entries_, within)) {
    const Range part = within & range_of(interval);
    if (entry.layers.size() > 1) {
      for_each(part, pass_over);
      continue;
    }
    pass_over(part);
    if (!entry.layers[0].rows.dense()) visit(entry.layers[0].rows.padding(), part);
  }
  pass_over({within.end, within.end});
}

IntervalSet WrittenBytes::untouched_pages(Range pages) const {
  IntervalSet untouched(interval_of(pages));
  for (const auto& entry : overlapping(entries_, pages)) {
    untouched.subtract(interval_of(range_of(entry.first).pages()));
  }
  return untouched;
}

bool WrittenBytes::holds(const Strided& rows) const {
  const auto has_them = [&](const Layer& layer) { return covers(layer.rows, rows); };
  std::uint64_t next = rows.extent.begin;
  for (const auto& [interval, entry] : overlapping(entries_, rows.extent)) {
    if (interval.lower() > next || std::ranges::none_of(entry.layers, has_them)) break;
    next = interval.upper();
  }
  return next >= rows.extent.end;
}

const Job& WrittenBytes::writer(std::uint64_t offset) const {
  const std::vector<Layer>& layers = entries_.find(offset)->second.layers;
  return *std::find_if(layers.rbegin(), layers.rend(), [&](const Layer& layer) {
            return !layer.rows.first_run({offset, offset + 1}).empty();
          })->writer;
}

}  // namespace presil::fpga
