// One allocation of device memory, in the CPU's view and in the device's.
//
// A byte is stale from the device's write until the CPU invalidates or overwrites it. A page that
// holds a stale byte is protected, since only a trap can tell a store of the old value from none.
// Every other byte belongs to the CPU: a flush copies it to the device.
#pragma once

#include <span>
#include <string>

#include "sim/board/memory/arena.h"
#include "sim/board/memory/origin.h"
#include "sim/board/memory/page_guards.h"
#include "sim/board/memory/view_digests.h"
#include "sim/board/memory/written_bytes.h"

namespace presil::fpga {

// What is remembered of a buffer, also after it is freed.
struct Allocation {
  std::uint64_t number = 0;  // counts from 1
  std::uint64_t bytes = 0;   // as asked for
  Range physical;            // whole pages
  Range slot;                // in the Arena; whole pages, perhaps more of them
  Origin allocated;
  std::string label;  // of a buffer that has a name of its own

  [[nodiscard]] std::string name() const;        // "buffer 3 (210 bytes)"
  [[nodiscard]] std::string short_name() const;  // "buffer 3"
};

class Buffer {
 public:
  using GuardsChanged = std::function<void(const Buffer&, Range pages)>;

  // With `watch_reads`, reading a stale byte traps too. `on_change` must outlive the buffer.
  Buffer(Allocation allocation, const Arena& arena, bool watch_reads,
         const GuardsChanged& on_change);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  [[nodiscard]] const Allocation& allocation() const { return allocation_; }
  void set_label(std::string label) { allocation_.label = std::move(label); }
  // Offsets, as are all ranges below: the buffer's pages, and the bytes that were asked for.
  [[nodiscard]] Range all() const { return {0, allocation_.physical.size()}; }
  [[nodiscard]] Range asked() const { return {0, allocation_.bytes}; }
  [[nodiscard]] std::byte* cpu_view() const { return cpu_; }
  [[nodiscard]] std::byte* device_view() const { return is_coherent_ ? cpu_ : device_; }
  [[nodiscard]] const WrittenBytes& stale() const { return stale_; }
  [[nodiscard]] const PageGuards& guards() const { return guards_; }
  PageGuards& guards() { return guards_; }

  // While it is, it has only the CPU's view, and nothing is stale.
  [[nodiscard]] bool is_coherent() const { return is_coherent_; }
  void make_coherent();
  void split_views();

  [[nodiscard]] bool was_ever_flushed() const { return was_ever_flushed_; }
  void flush(Range range);
  void invalidate(Range range);
  void device_writes(const Strided& rows, const std::shared_ptr<const Job>& writer);

  // These bytes are the CPU's own from now on.
  void cpu_writes(Range range);

  // Lets the CPU write freely. The pages first take the device's bytes, as a cache line does on a
  // write miss, so that a flush publishes the CPU's stores and changes nothing else.
  void open_for_writing(Range pages);

  // The bytes of `rows` that the CPU wrote and has not flushed: from the first to the last.
  Range unflushed(const Strided& rows, Range within = {0, ~0ULL});
  [[nodiscard]] std::uint64_t count_unflushed(Range range) const;
  // For a buffer that seldom changes. If all of it is flushed, it is protected until the CPU's next
  // write, and unflushed() need not compare the views meanwhile.
  void watch_for_writes();

 private:
  Allocation allocation_;
  std::byte* cpu_;
  std::byte* device_;
  PageGuards guards_;
  WrittenBytes stale_;
  ViewDigests digests_;
  Guard guard_of_stale_pages_;
  bool is_coherent_ = false;
  bool was_ever_flushed_ = false;
  bool is_known_flushed_ = false;  // until any guard changes
};

}  // namespace presil::fpga
