// The protection that one process has given to the board's pages, and the actions that change it.
//
// Linux allows a process 65,530 mappings, and each run of pages with one protection takes one. When
// there are too many, all pages are closed, and each opens again at its next trap. So no limit on
// mappings weakens a check.
#pragma once

#include <deque>
#include <span>
#include <unordered_set>

#include "sim/board/link/link.h"
#include "sim/board/memory/intervals.h"

namespace presil::fpga {

// Takes as many from the front of the queue as fit. Returns their count.
std::uint32_t move_actions(std::deque<link::Action>& from, std::span<link::Action> to);

class Protections {
 public:
  void place_arena(Range addresses, const link::Arena& arena);
  [[nodiscard]] Range arena() const { return arena_; }
  // Keeps only where the arena is.
  void clear();

  [[nodiscard]] bool allow(Range pages, int protection) const;
  void set(Range pages, int protection);

  [[nodiscard]] bool are_too_many() const;
  // `one_by_one` is slower, and leaves alone what the program has mapped over parts of the arena.
  void close_arena(bool one_by_one);

  // What the process has yet to do, in order.
  std::deque<link::Action> actions;

 private:
  Range arena_;
  IntervalMap<int> current_;
  // The kernel never joins two pieces of a System V mapping, so there each cut counts.
  bool counts_cuts_ = false;
  std::unordered_set<std::uint64_t> cuts_;
};

}  // namespace presil::fpga
