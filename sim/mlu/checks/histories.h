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

  // Three bits of a number tell which modes its list has, so that a look at the shadow alone does.
  static constexpr unsigned index_bits = 28;
  static constexpr Id mode_bits = 7U << index_bits;
  static constexpr Id index_of(Id id) { return id & ~mode_bits; }
  static constexpr bool has(Id id, Mode mode) { return (id & bit_of(mode)) != 0; }

  Histories() { clear(); }
  void clear();

  // `touches` is not one of these lists.
  Id add(std::span<const Touch> touches);
  std::span<const Touch> operator[](Id id) const {
    const Id index = index_of(id);
    return {touches_.data() + starts_[index], touches_.data() + starts_[index + 1]};
  }
  [[nodiscard]] std::size_t count() const { return starts_.size() - 1; }
  [[nodiscard]] std::size_t touches() const { return touches_.size(); }

 private:
  static constexpr Id bit_of(Mode mode) {
    const Id bit = is_read(mode) ? 1 : (mode == Mode::write ? 2 : 4);
    return bit << index_bits;
  }

  struct Slot {
    std::uint32_t tag;
    Id id;
  };

  std::vector<Touch> touches_;
  std::vector<std::size_t> starts_;  // of each list, and the end of the last
  std::vector<Slot> slots_;          // by hash, the last list that had it
};

}  // namespace presil::mlu
