#include "sim/board/memory/buffer.h"

#include <fmt/core.h>

#include <cstring>

#include "sim/board/memory/row_bytes.h"

namespace presil::fpga {

std::string Allocation::name() const { return fmt::format("buffer {} ({} bytes)", number, bytes); }

Buffer::Buffer(Allocation allocation, std::byte* device_view, GuardBudget& budget, bool watch_reads)
    : allocation_(std::move(allocation)),
      device_(device_view),
      pages_(reinterpret_cast<std::byte*>(allocation_.mapped.begin), allocation_.physical.size(),
             allocation_.mapped.size(), budget),
      digests_(allocation_.physical.size()),
      guard_(watch_reads ? Guard::closed : Guard::read_only) {}

void Buffer::flush(Range range) {
  range = range & all();
  if (stale_.holds({range})) return;
  pages_.read(range.pages(), [&] {
    stale_.for_each_absent(range, [&](const Strided& rows, Range part) {
      digests_.device_changed(part);
      copy_rows(rows, part, device_, pages_.base());
    });
  });
}

void Buffer::reopen(Range pages) {
  mirrored_ = {};
  for (const Interval& free : stale_.untouched_pages(pages))
    pages_.set(range_of(free), Guard::open);
}

void Buffer::invalidate(Range range) {
  range = range & all();
  if (range.empty()) return;
  stale_.remove(range);
  reopen(range.pages());
  pages_.edit(range.pages(), [&](Range part, std::byte* cpu) {
    const Range run = part & range;
    std::memcpy(cpu + (run.begin - part.begin), device_ + run.begin, run.size());
  });
}

void Buffer::device_writes(const Strided& rows, const std::shared_ptr<const Job>& writer) {
  const Range pages = rows.extent.pages();
  if (pages.empty()) return;
  mirrored_ = {};
  digests_.device_changed(rows.extent);
  stale_.add(rows, writer);
  if (pages_.room_for(pages)) return pages_.set(pages, guard_);
  // Unprotected pages must hold nothing stale.
  open_for_writing(pages);
}

void Buffer::cpu_load(std::uint64_t offset, std::span<std::byte> bytes) {
  const Range page = Range{offset, offset + 1}.pages();
  const std::byte* from = pages_.base() + offset;
  if (pages_.at(offset) == Guard::closed) {
    if (mirrored_ != page) {
      pages_.read(page,
                  [&] { mirror_.assign(pages_.base() + page.begin, pages_.base() + page.end); });
      mirrored_ = page;
    }
    from = &mirror_[offset - page.begin];
  }
  std::memcpy(bytes.data(), from, bytes.size());
}

void Buffer::cpu_store(std::uint64_t offset, std::span<const std::byte> bytes) {
  const Range range{offset, offset + bytes.size()};
  pages_.edit(range.pages(), [&](Range page, std::byte* cpu) {
    std::ranges::copy(bytes, cpu + (offset - page.begin));
  });
  stale_.remove(range);
  reopen(range.pages());
}

void Buffer::open_for_writing(Range pages) {
  pages = pages & all();
  pages_.edit(pages, [&](Range part, std::byte* cpu) {
    stale_.for_each(part, [&](Range run) {
      std::memcpy(cpu + (run.begin - part.begin), device_ + run.begin, run.size());
    });
  });
  stale_.remove(pages);
  reopen(pages);
}

Range Buffer::unflushed(const Strided& rows, Range within) {
  within = within & rows.extent;
  Range found;
  if (stale_.holds(rows)) return found;
  const std::byte* cpu = pages_.base();
  const auto same = [&](Range run) { return digests_.same(run, cpu, device_); };
  const auto widen = [&](Range run) {
    if (same(run)) return;
    while (run.size() > 1 && cpu[run.begin] == device_[run.begin]) ++run.begin;
    while (run.size() > 1 && cpu[run.end - 1] == device_[run.end - 1]) --run.end;
    found = {found.empty() ? run.begin : found.begin, run.end};
  };
  pages_.read(within.pages(), [&] {
    stale_.for_each_absent(within, [&](const Strided& own, Range part) {
      if (own.dense() ? same(own.extent & part) : same_rows(own, part, cpu, device_)) return;
      if (!rows.dense() && same_rows(rows, part, cpu, device_)) return;
      own.for_each(part, [&](Range run) { rows.for_each(run, widen); });
    });
  });
  return found;
}

std::uint64_t Buffer::count_unflushed(Range range) {
  std::uint64_t count = 0;
  const auto add = [&](Range run) {
    for (auto i = run.begin; i < run.end; ++i) count += pages_.base()[i] != device_[i] ? 1 : 0;
  };
  pages_.read(range.pages(), [&] {
    stale_.for_each_absent(range, [&](const Strided& own, Range part) { own.for_each(part, add); });
  });
  return count;
}

}  // namespace presil::fpga
