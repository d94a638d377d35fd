// The lists of accesses that bytes have had, each known by a number. A list that has come up
// lately keeps its number.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/mlu/checks/order.h"

namespace presil::mlu {

class Histories {
 public:
  using Id = std::uint32_t;
  // 0 is the empty list too, and add() never returns it.
  static constexpr Id empty = 1;

  Histories() { clear(); }
  void clear();

  // `touches` is not one of these lists.
  Id add(std::span<const Touch> touches);
  std::span<const Touch> operator[](Id id) const {
    return {touches_.data() + starts_[id], touches_.data() + starts_[id + 1]};
  }
  [[nodiscard]] std::size_t count() const { return starts_.size() - 1; }
  [[nodiscard]] std::size_t touches() const { return touches_.size(); }

 private:
  struct Slot {
    std::uint32_t tag;
    Id id;
  };

  std::vector<Touch> touches_;
  std::vector<std::size_t> starts_;  // of each list, and the end of the last
  std::vector<Slot> slots_;          // by hash, the last list that had it
};

}  // namespace presil::mlu
