#include "sim/board/memory/buffer_table.h"

#include <cerrno>
#include <cstring>

#include "util/os/error.h"

namespace presil::fpga {
namespace {

constexpr std::uint64_t huge_page_bytes = 2 << 20;
// A gap between two buffers costs the kernel a mapping, of which a process has 65,530.
constexpr std::size_t max_gaps = 8'192;
constexpr int anonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

void* pointer(std::uint64_t address) { return reinterpret_cast<void*>(address); }

// Address space only: room for every buffer to be rounded up and have its gap, twice over.
Range reserve_arena(std::uint64_t memory_bytes) {
  const std::uint64_t bytes = round_up(8 * memory_bytes, huge_page_bytes) + 16 * huge_page_bytes;
  void* start = mmap(nullptr, bytes + huge_page_bytes, PROT_NONE, anonymous, -1, 0);
  if (start == MAP_FAILED) {
    throw Error(
        "cannot reserve {} MiB of address space: {}. Raise `ulimit -v`, or give the board less "
        "memory",
        bytes >> 20, std::strerror(errno));
  }
  const std::uint64_t begin = round_up(reinterpret_cast<std::uint64_t>(start), huge_page_bytes);
  return {begin, begin + bytes};
}

// Huge pages make protecting a large buffer cheap. A tail takes one if it fills half of it.
std::uint64_t mapped_size(std::uint64_t bytes) {
  const bool half_full = bytes % huge_page_bytes >= huge_page_bytes / 2;
  return round_up(bytes, half_full ? huge_page_bytes : page_bytes);
}

bool open_pages(void* start, std::uint64_t bytes) {
  if (bytes >= huge_page_bytes) madvise(start, bytes, MADV_HUGEPAGE);
  return mprotect(start, bytes, PROT_READ | PROT_WRITE) == 0;
}

// Gives the memory back. If the kernel has no mapping to spare, the pages stay open.
void close_pages(void* start, std::uint64_t bytes, int protection) {
  if (mmap(start, bytes, protection, anonymous | MAP_FIXED, -1, 0) != MAP_FAILED) return;
  madvise(start, bytes, MADV_DONTNEED);
}

bool holds(Range range, std::uint64_t address) { return address - range.begin < range.size(); }

}  // namespace

BufferTable::BufferTable(Range physical, bool watch_reads, const char* single_threaded)
    : capacity_(physical.size()),
      watch_reads_(watch_reads),
      budget_{.single_threaded = single_threaded},
      arena_(reserve_arena(capacity_)),
      device_arena_(static_cast<std::byte*>(pointer(reserve_arena(capacity_).begin))),
      physical_(physical),
      slots_(arena_) {
  if (mprotect(device_arena_, arena_.size(), PROT_READ | PROT_WRITE) != 0) {
    throw Error("cannot map the board's memory: {}", std::strerror(errno));
  }
}

BufferTable::~BufferTable() {
  munmap(pointer(arena_.begin), arena_.size());
  munmap(device_arena_, arena_.size());
}

std::byte* BufferTable::device_view(Range slot) const {
  return device_arena_ + (slot.begin - arena_.begin);
}

std::optional<Range> BufferTable::reserve(std::uint64_t bytes, std::uintptr_t fixed) {
  if (fixed == 0) {
    return slots_.take(bytes, bytes >= huge_page_bytes ? huge_page_bytes : page_bytes,
                       by_mapping_.size() < max_gaps);
  }
  if (mmap(pointer(fixed), bytes, PROT_NONE, anonymous | MAP_FIXED, -1, 0) == MAP_FAILED) return {};
  slots_.take_at({fixed, fixed + bytes});
  return Range{fixed, fixed + bytes};
}

void BufferTable::release(Range mapped) {
  if ((mapped & arena_).empty()) {
    munmap(pointer(mapped.begin), mapped.size());
    return;
  }
  close_pages(pointer(mapped.begin), mapped.size(), PROT_NONE);
  slots_.give_back(mapped & arena_);
}

Buffer* BufferTable::allocate(std::uint64_t bytes, std::uintptr_t fixed, Stack stack) {
  if (bytes > capacity_) return nullptr;
  const auto physical =
      physical_.take(round_up(bytes, page_bytes), page_bytes, by_mapping_.size() < max_gaps);
  if (!physical) return nullptr;
  const std::uint64_t size = fixed != 0 ? physical->size() : mapped_size(bytes);
  const auto mapped = reserve(size, fixed);
  const auto slot = mapped && (*mapped & arena_) != *mapped ? reserve(size, 0) : mapped;
  if (!slot || !open_pages(pointer(mapped->begin), size)) {
    physical_.give_back(*physical);
    if (mapped) release(*mapped);
    return nullptr;
  }
  if (size >= huge_page_bytes) {
    madvise(device_view(*slot), size, MADV_HUGEPAGE);
  } else {
    // One call is much cheaper than a fault for each page.
    madvise(pointer(mapped->begin), size, MADV_POPULATE_WRITE);
    madvise(device_view(*slot), size, MADV_POPULATE_WRITE);
  }
  Allocation allocation{++allocations_, bytes, *physical, *mapped, std::move(stack)};
  Live& live = by_mapping_[mapped->begin] = {
      std::make_unique<Buffer>(std::move(allocation), device_view(*slot), budget_, watch_reads_),
      *slot};
  return by_physical_[physical->begin] = live.buffer.get();
}

void BufferTable::free(Buffer& buffer, Stack stack) {
  if (freed_.size() == RangeAllocator::max_quarantined) freed_.pop_front();
  Allocation& allocation = freed_.emplace_back(buffer.allocation());
  allocation.freed = std::move(stack);
  const Range slot = by_mapping_.extract(allocation.mapped.begin).mapped().slot;
  by_physical_.erase(allocation.physical.begin);
  physical_.give_back(allocation.physical);
  close_pages(device_view(slot), slot.size(), PROT_READ | PROT_WRITE);
  release(allocation.mapped);
  if (slot != allocation.mapped) release(slot);
}

Buffer* BufferTable::find(Space space, std::uint64_t address) const {
  Buffer* buffer = nullptr;
  if (space == Space::physical) {
    const auto after = by_physical_.upper_bound(address);
    if (after != by_physical_.begin()) buffer = std::prev(after)->second;
  } else {
    const auto after = by_mapping_.upper_bound(address);
    if (after != by_mapping_.begin()) buffer = std::prev(after)->second.buffer.get();
  }
  return buffer != nullptr && holds(buffer->allocation().in(space), address) ? buffer : nullptr;
}

const Allocation* BufferTable::find_freed(Space space, std::uint64_t address) const {
  const auto found = std::find_if(freed_.rbegin(), freed_.rend(), [&](const Allocation& it) {
    return holds(it.in(space), address);
  });
  return found == freed_.rend() ? nullptr : &*found;
}

std::vector<Buffer*> BufferTable::within(Range mapped) const {
  std::vector<Buffer*> buffers;
  auto entry = by_mapping_.upper_bound(mapped.begin);
  if (entry != by_mapping_.begin()) --entry;
  for (; entry != by_mapping_.end() && entry->first < mapped.end; ++entry) {
    Buffer* buffer = entry->second.buffer.get();
    if (!(buffer->allocation().mapped & mapped).empty()) buffers.push_back(buffer);
  }
  return buffers;
}

}  // namespace presil::fpga
