#include "sim/board/memory/buffer.h"

#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "sim/board/memory/row_bytes.h"

namespace presil::fpga {

std::string Allocation::name() const { return fmt::format("{} ({} bytes)", short_name(), bytes); }

std::string Allocation::short_name() const {
  return label.empty() ? fmt::format("buffer {}", number) : label;
}

Buffer::Buffer(Allocation allocation, const Arena& arena, bool watch_reads,
               const GuardsChanged& on_change)
    : allocation_(std::move(allocation)),
      cpu_(arena.cpu_view(allocation_.slot)),
      device_(arena.device_view(allocation_.slot)),
      guards_([this, &on_change](Range pages) {
        is_known_flushed_ = false;
        on_change(*this, pages);
      }),
      digests_(allocation_.physical.size()),
      guard_of_stale_pages_(watch_reads ? Guard::closed : Guard::read_only) {}

void Buffer::make_coherent() {
  if (!stale_.empty()) open_for_writing(all());
  is_coherent_ = true;
}

void Buffer::split_views() {
  if (!std::exchange(is_coherent_, false)) return;
  guards_.set(all(), Guard::open);
  flush(all());
}

void Buffer::flush(Range range) {
  was_ever_flushed_ = true;
  stale_.for_each_absent(range & all(), [&](const Strided& rows, Range part) {
    digests_.device_changed(part);
    copy_rows(rows, part, device_, cpu_);
  });
}

void Buffer::invalidate(Range range) {
  range = range & all();
  if (range.empty()) return;
  // What the device wrote past the buffer's end would else keep its last page protected.
  if (range.end >= asked().end) range.end = all().end;
  std::memcpy(cpu_ + range.begin, device_ + range.begin, range.size());
  cpu_writes(range);
}

void Buffer::device_writes(const Strided& rows, const std::shared_ptr<const Job>& writer) {
  if (rows.extent.empty()) return;
  digests_.device_changed(rows.extent);
  stale_.add(rows, writer);
  guards_.set(rows.extent.pages(), guard_of_stale_pages_);
}

void Buffer::cpu_writes(Range range) {
  if (is_coherent_) return;
  if (is_known_flushed_) return guards_.set(all(), Guard::open);
  stale_.remove(range);
  for (const Interval& pages : stale_.untouched_pages(range.pages())) {
    guards_.set(range_of(pages), Guard::open);
  }
}

void Buffer::open_for_writing(Range pages) {
  pages = pages & all();
  stale_.for_each(
      pages, [&](Range run) { std::memcpy(cpu_ + run.begin, device_ + run.begin, run.size()); });
  stale_.remove(pages);
  guards_.set(pages, Guard::open);
}

Range Buffer::unflushed(const Strided& rows, Range within) {
  within = within & rows.extent;
  Range found;
  if (is_known_flushed_ || stale_.holds(rows)) return found;
  const auto same = [&](Range run) { return digests_.same(run, cpu_, device_); };
  const auto widen = [&](Range run) {
    if (same(run)) return;
    while (run.size() > 1 && cpu_[run.begin] == device_[run.begin]) ++run.begin;
    while (run.size() > 1 && cpu_[run.end - 1] == device_[run.end - 1]) --run.end;
    found = {found.empty() ? run.begin : found.begin, run.end};
  };
  stale_.for_each_absent(within, [&](const Strided& own, Range part) {
    if (own.dense() ? same(own.extent & part) : same_rows(own, part, cpu_, device_)) return;
    if (!rows.dense() && same_rows(rows, part, cpu_, device_)) return;
    own.for_each(part, [&](Range run) { rows.for_each(run, widen); });
  });
  return found;
}

void Buffer::watch_for_writes() {
  if (is_known_flushed_ || !stale_.empty() || !unflushed({asked()}).empty()) return;
  guards_.set(all(), Guard::read_only);
  is_known_flushed_ = true;
}

std::uint64_t Buffer::count_unflushed(Range range) const {
  std::uint64_t count = 0;
  const auto add = [&](Range run) {
    for (auto i = run.begin; i < run.end; ++i) count += cpu_[i] != device_[i] ? 1 : 0;
  };
  stale_.for_each_absent(range, [&](const Strided& own, Range part) { own.for_each(part, add); });
  return count;
}

}  // namespace presil::fpga
