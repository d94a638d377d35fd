// What one process has mapped of the board, and what it may do to each of those pages without a
// trap: that which both its own mapping and the buffer's guards allow.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "sim/board/memory/buffer_map.h"
#include "sim/board/memory/range_allocator.h"
#include "sim/board/processes/protections.h"
#include "sim/board/processes/registers.h"

namespace presil::fpga {

// One mmap of a buffer or of registers, or a piece that munmap or mprotect has cut from it.
struct Mapping {
  Buffer* buffer = nullptr;
  Registers* registers = nullptr;
  bool may_write = false;  // does the descriptor allow that?
  int protection = 0;      // PROT_NONE, PROT_READ, or that and PROT_WRITE
  bool is_uncached = false;
  std::uint64_t base =
      0;  // the address that offset 0 of the buffer or the registers has, or would have
  Range pages;
  // What follows the last page in a buffer's slot. It gets that page's protection, which keeps a
  // huge page whole.
  std::uint64_t slack_bytes = 0;

  [[nodiscard]] bool permits(int wanted) const { return (protection & wanted) == wanted; }
};

// All ranges are the process's addresses.
class AddressSpace {
 public:
  void place_arena(std::uint64_t address, const link::Arena& arena);
  [[nodiscard]] Range arena() const { return protections_.arena(); }

  // For a child's copy of its parent's. `is_exact` is false if the child was made some time ago.
  void start_in_child(bool is_exact);
  // The process has ended. The arena's place is kept, for a child that the board has not met.
  void clear();

  // ---- Look-ups.

  [[nodiscard]] const BufferMap& buffers() const { return buffers_; }
  [[nodiscard]] bool has(const Buffer& buffer) const { return held_.contains(&buffer); }
  [[nodiscard]] std::vector<Buffer*> all_buffers() const;  // in the order of their allocation
  [[nodiscard]] const Mapping* find(std::uint64_t address) const;  // or null
  [[nodiscard]] std::vector<const Mapping*> within(Range range) const;

  // Is any of the range the board's, mapped or not?
  [[nodiscard]] bool owns(Range range) const;
  // Does any of it hold a mapping, the board's or one that the program has put in the arena?
  [[nodiscard]] bool is_in_use(Range range) const;
  // The slots that this process can no longer reach, since something else has had their addresses.
  [[nodiscard]] const IntervalSet& lost_slots() const { return lost_slots_; }

  // ---- System calls.

  // Call it before allocating what is to be mapped at an address of the program's choice.
  void give_up_slots_at(Range pages);
  // Maps those offsets at `fixed`, or anywhere if that is 0. A buffer that `is_new` lies in its own
  // slot, and any other may be mapped several times. Returns the address, or 0.
  std::uint64_t map(Mapping mapping, Range offsets, std::uint64_t fixed, bool is_new);
  // Returns the buffers that have lost their last page.
  std::vector<Buffer*> unmap(Range pages, link::Unmapping how, const Origin& origin);
  void protect(Range pages, int protection);

  // Can the processor access all of it now?
  [[nodiscard]] bool is_open(Range range, int protection) const;
  // The kernel is about to access the range for that thread, and must not meet a guard.
  void open_for_syscall(pid_t thread, Range range, int protection);
  void close_after_syscall(pid_t thread, Range range);

  // ---- Keeping the pages' protection up to date.

  void guards_changed(const Buffer& buffer, Range offsets);
  // For a page that has trapped although nothing guards it, as after Protections::close_arena.
  void reopen_if_closed(std::uint64_t address, int protection);
  void add_action(const link::Action& action) { protections_.actions.push_back(action); }
  // What the process has yet to do. The caller removes those that it hands over.
  std::deque<link::Action>& actions();

 private:
  struct Held {
    Buffer* buffer;
    std::map<std::uint64_t, std::size_t> pieces;  // how many mappings have each base
  };
  struct Syscall {
    pid_t thread;
    Range range;
    int protection;
  };

  void add_action(link::Action::Kind kind, Range range, std::uint64_t value = 0);
  void give_back_window(Range addresses);
  [[nodiscard]] bool must_close_one_by_one() const { return has_aliases_ || !lost_slots_.empty(); }
  void announce(const Mapping& mapping);
  void split_at(std::uint64_t address);
  std::vector<const Mapping*> cut_out(Range pages);
  void update(const Mapping& mapping, Range range);
  void apply(Range pages, int protection, std::span<const Syscall> syscalls);

  RangeAllocator windows_{Range()};  // offsets in the arena
  std::uint64_t window_bytes_ = 0;
  bool has_aliases_ = false;
  std::map<std::uint64_t, Mapping> mappings_;  // by their first page; none overlap
  std::unordered_map<const Buffer*, Held> held_;
  BufferMap buffers_{Space::program};
  IntervalSet programs_own_;  // parts of the arena that the program has mapped over
  IntervalSet lost_slots_;
  std::vector<Syscall> syscalls_;  // in progress
  std::vector<Range> changed_;     // pages whose protection may be out of date
  Protections protections_;
};

}  // namespace presil::fpga
