#include "sim/board/memory/buffer_table.h"

#include "util/os/error.h"

namespace presil::fpga {
namespace {

using link::huge_page_bytes;

// A gap between two buffers costs a process one of its 65,530 mappings.
constexpr std::size_t max_gaps = 8'192;

// Huge pages make protecting a large buffer cheap. A tail takes one if it fills half of it.
std::uint64_t slot_bytes_for(std::uint64_t bytes) {
  const bool half_full = bytes % huge_page_bytes >= huge_page_bytes / 2;
  return round_up(bytes, half_full ? huge_page_bytes : page_bytes);
}

}  // namespace

// The arena has enough for every buffer to be rounded up and have its gap, twice over.
BufferTable::Sizes BufferTable::for_allocation(Range physical) {
  return {physical, 256 << 20, 8 * physical.size() + 16 * huge_page_bytes};
}

BufferTable::BufferTable(const Sizes& sizes, bool watch_reads, Buffer::GuardsChanged on_change)
    : capacity_(sizes.physical.size()),
      watch_reads_(watch_reads),
      on_change_(std::move(on_change)),
      arena_(sizes.window_bytes, sizes.buffer_bytes),
      addresses_(sizes.physical),
      slots_(arena_.for_buffers()) {}

std::optional<Range> BufferTable::take_slot(std::uint64_t bytes, bool gap,
                                            const IntervalSet& avoided) {
  const std::uint64_t slot_bytes = slot_bytes_for(bytes);
  const std::uint64_t alignment = slot_bytes >= huge_page_bytes ? huge_page_bytes : page_bytes;
  return slots_.take(slot_bytes, alignment, gap, avoided);
}

Buffer& BufferTable::add(std::uint64_t bytes, Range physical, Range slot, const Origin& origin) {
  const Allocation allocation{++allocations_, bytes, physical, slot, origin};
  std::unique_ptr<Buffer>& buffer = by_number_[allocation.number];
  buffer = std::make_unique<Buffer>(allocation, arena_, watch_reads_, on_change_);
  by_address_.add(physical, physical.begin, *buffer);
  return *buffer;
}

Buffer* BufferTable::allocate(std::uint64_t bytes, const IntervalSet& avoided_slots,
                              const Origin& origin) {
  if (bytes > capacity_) return nullptr;
  const bool gap = by_number_.size() < max_gaps;
  const auto physical = addresses_.take(round_up(bytes, page_bytes), page_bytes, gap);
  if (!physical) return nullptr;
  const auto slot = take_slot(bytes, gap, avoided_slots);
  if (!slot) {
    addresses_.give_back(*physical);
    return nullptr;
  }
  arena_.populate(*slot);
  return &add(bytes, *physical, *slot, origin);
}

// A large one is often used only in part, so it gets its pages as they are touched.
Buffer& BufferTable::reserve(std::uint64_t address, std::uint64_t bytes) {
  constexpr std::uint64_t max_populated_bytes = 16 << 20;
  const std::optional<Range> slot = take_slot(bytes, false, {});
  if (!slot) throw Error("the board's buffers do not fit its memory");
  if (bytes <= max_populated_bytes) arena_.populate(*slot);
  return add(bytes, range_at(address, bytes).pages(), *slot, {});
}

void BufferTable::free(Buffer& buffer, const Origin& origin) {
  const Allocation& allocation = buffer.allocation();
  const std::unique_ptr<Buffer> owned = std::move(by_number_.extract(allocation.number).mapped());
  by_address_.remove(allocation.physical, origin);
  addresses_.give_back(allocation.physical);
  arena_.discard(allocation.slot);
  slots_.give_back(allocation.slot);
}

}  // namespace presil::fpga
