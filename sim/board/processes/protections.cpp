#include "sim/board/processes/protections.h"

#include <sys/mman.h>

namespace presil::fpga {
namespace {

// Each open range may have a closed one beside it, and the program needs mappings too.
constexpr std::size_t max_open_ranges = 16'384;

}  // namespace

std::uint32_t move_actions(std::deque<link::Action>& from, std::span<link::Action> to) {
  std::uint32_t count = 0;
  for (; count < to.size() && !from.empty(); from.pop_front()) to[count++] = from.front();
  return count;
}

void Protections::place_arena(Range addresses, const link::Arena& arena) {
  arena_ = addresses;
  counts_cuts_ = arena.segment >= 0;
}

void Protections::clear() {
  actions = {};
  current_.clear();
  cuts_ = {};
}

bool Protections::allow(Range pages, int protection) const {
  bool all = true;
  for_each_part(current_, pages,
                [&](Range /*part*/, int has) { all = all && (has & protection) == protection; });
  return all;
}

void Protections::set(Range pages, int protection) {
  if (is_all(current_, pages, protection)) return;
  current_.set({interval_of(pages), protection});
  if (counts_cuts_) cuts_.insert({pages.begin, pages.end});
  actions.push_back({.kind = link::Action::Kind::protect,
                     .address = pages.begin,
                     .length = pages.size(),
                     .value = static_cast<std::uint64_t>(protection)});
}

bool Protections::are_too_many() const {
  return current_.iterative_size() > max_open_ranges || cuts_.size() > 2 * max_open_ranges;
}

void Protections::close_arena(bool one_by_one) {
  if (one_by_one) {
    for_each_part(current_, arena_, [&](Range part, int /*protection*/) { set(part, PROT_NONE); });
  } else {
    actions.push_back({.kind = link::Action::Kind::close_arena});
    current_.erase(interval_of(arena_));
  }
  cuts_.clear();
}

}  // namespace presil::fpga
