#include "sim/mlu/checks/histories.h"

#include <algorithm>
#include <bit>

namespace presil::mlu {
namespace {

constexpr int slot_bits = 12;

}  // namespace

void Histories::clear() {
  touches_.clear();
  starts_.assign(empty + 2, 0);
  slots_.resize(1 << slot_bits);
}

Histories::Id Histories::add(std::span<const Touch> touches) {
  using Words = std::array<std::uint64_t, 2>;
  if (touches.empty()) return empty;
  std::uint64_t hash = 0;
  for (const Touch& touch : touches) {
    const auto [low, high] = std::bit_cast<Words>(touch);
    hash = (std::rotl(hash, 23) + low * 0x9e3779b97f4a7c15 + high) * 0xd6e8feb86659fd93;
  }
  Slot& slot = slots_[hash >> (64 - slot_bits)];
  const auto tag = static_cast<std::uint32_t>(hash >> 20);
  if (slot.tag == tag && index_of(slot.id) < count() &&
      std::ranges::equal((*this)[slot.id], touches)) {
    return slot.id;
  }
  slot = {tag, static_cast<Id>(count())};
  for (const Touch& touch : touches) {
    touches_.push_back(touch);
    slot.id |= bit_of(touch.mode);
  }
  starts_.push_back(touches_.size());
  return slot.id;
}

}  // namespace presil::mlu
