// Chooses which of the bursts that wait on one side of a port is answered next. AXI keeps only the
// order of bursts with the same ID.
#pragma once

#include <algorithm>

#include "sim/rtl/axi/stalls.h"

namespace presil::rtl {

class ResponseOrder {
 public:
  // A design that cannot see an answer's ID is always answered in order.
  explicit ResponseOrder(bool design_sees_ids) : design_sees_ids_(design_sees_ids) {}

  void seed(const StallPlan& plan, std::uint64_t key, Channel channel) {
    bits_ = plan.bits_for(key, channel, Purpose::order);
    may_reorder_ = design_sees_ids_ && plan.percent != 0;
    if (may_reorder_) choose_policy();
  }

  [[nodiscard]] bool design_sees_ids() const { return design_sees_ids_; }
  // May the next beat belong to another burst than the one that is under way?
  [[nodiscard]] bool interleaves() const { return policy_ == Policy::interleaved; }

  void on_end_of_burst() {
    if (may_reorder_ && bits_.one_in(bursts_per_policy)) choose_policy();
  }

  // The index of a PendingBurst, of which there is at least one.
  template <typename Queue>
  std::size_t choose(const Queue& pending) {
    if (policy_ == Policy::in_order || pending.size() == 1) return 0;
    const std::size_t last = pending.size() - 1;
    const std::size_t any = policy_ == Policy::newest_id_first ? last : bits_.below(last + 1);
    const std::uint64_t id = pending[any].burst.id;
    if (pending.front().burst.id == id) return 0;
    const auto has_its_id = [id](const auto& it) { return it.burst.id == id; };
    return std::ranges::find_if(pending, has_its_id) - pending.begin();
  }

 private:
  enum class Policy { in_order, any_id, newest_id_first, interleaved, count };
  static constexpr std::uint64_t bursts_per_policy = 8;

  void choose_policy() {
    policy_ = static_cast<Policy>(bits_.below(static_cast<std::uint64_t>(Policy::count)));
  }

  bool design_sees_ids_;
  bool may_reorder_ = false;
  Policy policy_ = Policy::in_order;
  RandomBits bits_;
};

}  // namespace presil::rtl
