// The board's memory, and the buffers in it.
#pragma once

#include <memory>
#include <unordered_map>

#include "sim/board/memory/buffer_map.h"
#include "sim/board/memory/range_allocator.h"

namespace presil::fpga {

class BufferTable {
 public:
  struct Sizes {
    Range physical;              // for allocate()
    std::uint64_t window_bytes;  // as Arena takes them
    std::uint64_t buffer_bytes;
  };
  // For buffers that come and go within those addresses.
  static Sizes for_allocation(Range physical);

  BufferTable(const Sizes& sizes, bool watch_reads, Buffer::GuardsChanged on_change);

  [[nodiscard]] const Arena& arena() const { return arena_; }
  [[nodiscard]] const BufferMap& physical() const { return by_address_; }
  // The buffer whose pages hold that physical address, or null.
  [[nodiscard]] Buffer* at(std::uint64_t address) const { return by_address_.find(address).buffer; }

  // Null when device memory is used up. Both views start as zeros.
  Buffer* allocate(std::uint64_t bytes, const IntervalSet& avoided_slots, const Origin& origin);
  // A buffer that lasts for the whole run, at that physical address.
  Buffer& reserve(std::uint64_t address, std::uint64_t bytes);
  void free(Buffer& buffer, const Origin& origin);

 private:
  std::optional<Range> take_slot(std::uint64_t bytes, bool gap, const IntervalSet& avoided);
  Buffer& add(std::uint64_t bytes, Range physical, Range slot, const Origin& origin);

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
