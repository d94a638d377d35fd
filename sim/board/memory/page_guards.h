// Which accesses to the pages of one buffer must trap, in every process that maps it.
#pragma once

#include <functional>

#include "sim/board/memory/intervals.h"

namespace presil::fpga {

enum class Guard { open, read_only, closed };

// All ranges are offsets of whole pages.
class PageGuards {
 public:
  explicit PageGuards(Visit on_change) : on_change_(std::move(on_change)) {}

  [[nodiscard]] Guard at(std::uint64_t offset) const { return guards_(offset); }
  // The pages around `offset` that have its guard, which is not open.
  [[nodiscard]] Range run_at(std::uint64_t offset) const;
  // Calls visit(part, its guard) for parts that cover the pages.
  void for_each(Range pages, const std::function<void(Range, Guard)>& visit) const;

  void set(Range pages, Guard guard);
  void allow_reads(Range pages);  // closed pages become read-only

 private:
  Visit on_change_;
  IntervalMap<Guard> guards_;
};

}  // namespace presil::fpga
