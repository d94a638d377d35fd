// The board's memory: its live buffers, and the ones freed lately.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "sim/board/memory/buffer.h"
#include "sim/board/memory/range_allocator.h"

namespace presil::fpga {

class BufferTable {
 public:
  BufferTable(Range physical, bool watch_reads, const char* single_threaded);
  ~BufferTable();
  BufferTable(const BufferTable&) = delete;
  BufferTable& operator=(const BufferTable&) = delete;

  // Where buffers and register pages go, unless the program picks an address.
  [[nodiscard]] Range arena() const { return arena_; }

  // A closed range of the program's addresses, at `fixed` if that is not 0; and its release.
  std::optional<Range> reserve(std::uint64_t bytes, std::uintptr_t fixed);
  void release(Range mapped);

  // Null when device memory is used up. Both views start as zeros.
  Buffer* allocate(std::uint64_t bytes, std::uintptr_t fixed, Stack stack);
  void free(Buffer& buffer, Stack stack);

  // The buffer whose pages hold the address.
  [[nodiscard]] Buffer* find(Space space, std::uint64_t address) const;
  [[nodiscard]] const Allocation* find_freed(Space space, std::uint64_t address) const;
  [[nodiscard]] std::vector<Buffer*> within(Range mapped) const;
  [[nodiscard]] std::vector<Buffer*> live() const { return within({0, ~0ULL}); }

 private:
  struct Live {
    std::unique_ptr<Buffer> buffer;
    Range slot;  // in the arena, and so of the device's view
  };
  [[nodiscard]] std::byte* device_view(Range slot) const;

  std::uint64_t capacity_;
  bool watch_reads_;
  GuardBudget budget_;
  Range arena_;
  std::byte* device_arena_;
  RangeAllocator physical_;
  RangeAllocator slots_;
  std::uint64_t allocations_ = 0;
  std::map<std::uint64_t, Live> by_mapping_;
  std::map<std::uint64_t, Buffer*> by_physical_;
  std::deque<Allocation> freed_;
};

}  // namespace presil::fpga
