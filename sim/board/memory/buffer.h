// One mapping of device memory, in the CPU's view and in the device's.
//
// A byte is stale from the device's write until the CPU invalidates or overwrites it. A page that
// holds a stale byte is protected, since only a trap can tell a store of the old value from none.
// Every other byte belongs to the CPU: a flush copies it to the device.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/board/memory/guarded_pages.h"
#include "sim/board/memory/view_digests.h"
#include "sim/board/memory/written_bytes.h"

namespace presil::fpga {

// Addresses as the device or as the program has them.
enum class Space { physical, program };

// What is remembered of a buffer, also after it is freed.
struct Allocation {
  std::uint64_t number = 0;  // counts from 1
  std::uint64_t bytes = 0;   // as asked for
  Range physical;            // whole pages
  Range mapped;              // in the program; whole pages, perhaps more of them
  Stack allocated;
  Stack freed;

  [[nodiscard]] Range in(Space space) const { return space == Space::physical ? physical : mapped; }
  [[nodiscard]] std::string name() const;  // "buffer 3 (210 bytes)"
};

class Buffer {
 public:
  // With `watch_reads`, reading a stale byte traps too.
  Buffer(Allocation allocation, std::byte* device_view, GuardBudget& budget, bool watch_reads);

  [[nodiscard]] const Allocation& allocation() const { return allocation_; }
  // Offsets, as are all ranges below: the buffer's pages, and the bytes that were asked for.
  [[nodiscard]] Range all() const { return {0, allocation_.physical.size()}; }
  [[nodiscard]] Range asked() const { return {0, allocation_.bytes}; }
  [[nodiscard]] std::byte* device_view() const { return device_; }
  [[nodiscard]] const WrittenBytes& stale() const { return stale_; }
  GuardedPages& pages() { return pages_; }

  void flush(Range range);
  void invalidate(Range range);
  void device_writes(const Strided& rows, const std::shared_ptr<const Job>& writer);

  // The CPU's accesses to a protected page, one at a time.
  void cpu_load(std::uint64_t offset, std::span<std::byte> bytes);
  void cpu_store(std::uint64_t offset, std::span<const std::byte> bytes);

  // Lets the CPU write freely. The pages first take the device's bytes, as a cache line does on a
  // write miss, so that a flush publishes the CPU's stores and changes nothing else.
  void open_for_writing(Range pages);

  // The bytes of `rows` that the CPU wrote and has not flushed: from the first to the last.
  Range unflushed(const Strided& rows, Range within = {0, ~0ULL});
  std::uint64_t count_unflushed(Range range);

 private:
  void reopen(Range pages);

  Allocation allocation_;
  std::byte* device_;
  GuardedPages pages_;
  WrittenBytes stale_;
  ViewDigests digests_;
  Guard guard_;
  // A copy of the closed page that the CPU read last, which saves two system calls a load.
  std::vector<std::byte> mirror_;
  Range mirrored_;
};

}  // namespace presil::fpga
