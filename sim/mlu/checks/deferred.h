// Accesses that have not been entered in the shadow, since nothing has come yet that they could
// race with. Most never are.
#pragma once

#include <algorithm>
#include <vector>

#include "models/mlu/isa/region.h"
#include "sim/mlu/checks/order.h"

namespace presil::mlu {

class Deferred {
 public:
  static constexpr std::size_t max_offset_bytes = 64 << 20;  // that a user should let wait

  // One that repeats a recent access adds nothing.
  void add(const Region& region, const Touch& touch);

  // Calls visit(region, touch) for each in its order.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (const Entry& entry : entries_) {
      Region region = entry.region;
      Offsets list{};
      if (entry.list != unlisted) {
        list.each = &offsets_[entry.list];
        region.offsets = &list;
      }
      visit(region, entry.touch);
    }
  }
  // The same, and forgets them.
  template <typename Enter>
  void drain(Enter enter) {
    for_each(enter);
    clear();
  }
  void clear() {
    entries_.clear();
    offsets_.clear();
    low_ = INT64_MAX;
    high_ = 0;
  }

  bool operator==(const Deferred&) const = default;
  [[nodiscard]] std::int64_t low() const { return low_; }
  [[nodiscard]] std::int64_t high() const { return high_; }
  [[nodiscard]] bool may_overlap(const Region& region) const {
    return low_ < region.high() && region.low() < high_;
  }
  [[nodiscard]] std::size_t bytes() const { return entries_.size() * sizeof(Entry); }
  [[nodiscard]] std::size_t offset_bytes() const { return offsets_.size() * sizeof(std::uint32_t); }

 private:
  static constexpr std::size_t unlisted = SIZE_MAX;
  struct Entry {
    Region region;
    Touch touch;
    std::size_t list;  // where its offsets start

    bool operator==(const Entry&) const = default;
  };

  std::size_t keep(std::span<const std::uint32_t> offsets);

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> offsets_;
  std::int64_t low_ = INT64_MAX;
  std::int64_t high_ = 0;
};

}  // namespace presil::mlu
