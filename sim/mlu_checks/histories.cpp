#include "sim/mlu_checks/histories.h"

#include <algorithm>
#include <bit>

namespace presil::mlu {

void Histories::clear() {
  touches_.clear();
  starts_.assign(empty + 2, 0);
  slots_.assign(256, 0);
}

Histories::Id& Histories::slot_of(std::span<const Touch> touches) {
  std::uint64_t hash = 0;
  for (const Touch& touch : touches) {
    for (const std::uint64_t half : std::bit_cast<std::array<std::uint64_t, 2>>(touch)) {
      hash = (hash ^ hash >> 29 ^ half) * 0x9e3779b97f4a7c15;
    }
  }
  for (hash >>= 32;; ++hash) {
    Id& slot = slots_[hash & (slots_.size() - 1)];
    if (slot == 0 || std::ranges::equal((*this)[slot], touches)) return slot;
  }
}

Histories::Id Histories::add(std::span<const Touch> touches) {
  if (touches.empty()) return empty;
  if (2 * count() > slots_.size()) {
    slots_.assign(4 * slots_.size(), 0);
    for (Id id = empty + 1; id < count(); ++id) slot_of((*this)[id]) = id;
  }
  Id& slot = slot_of(touches);
  if (slot == 0) {
    slot = count();
    touches_.insert(touches_.end(), touches.begin(), touches.end());
    starts_.push_back(touches_.size());
  }
  return slot;
}

}  // namespace presil::mlu
