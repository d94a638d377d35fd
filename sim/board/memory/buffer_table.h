// The board's memory, and the buffers in it.
#pragma once

#include <memory>
#include <unordered_map>

#include "sim/board/memory/buffer_map.h"
#include "sim/board/memory/range_allocator.h"

namespace presil::fpga {

class BufferTable {
 public:
  BufferTable(Range physical, bool watch_reads, Buffer::GuardsChanged on_change);

  [[nodiscard]] const Arena& arena() const { return arena_; }
  [[nodiscard]] const BufferMap& physical() const { return by_address_; }
  // The buffer whose pages hold that physical address, or null.
  [[nodiscard]] Buffer* at(std::uint64_t address) const { return by_address_.find(address).buffer; }

  // Null when device memory is used up. Both views start as zeros.
  Buffer* allocate(std::uint64_t bytes, const IntervalSet& avoided_slots, const Origin& origin);
  void free(Buffer& buffer, const Origin& origin);

 private:
  std::uint64_t capacity_;
  bool watch_reads_;
  Buffer::GuardsChanged on_change_;
  Arena arena_;
  RangeAllocator addresses_;
  RangeAllocator slots_;
  std::uint64_t allocations_ = 0;
  std::unordered_map<std::uint64_t, std::unique_ptr<Buffer>> by_number_;
  BufferMap by_address_{Space::physical};
};

}  // namespace presil::fpga
