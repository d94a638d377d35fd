// The bytes of GDRAM that a launch has used, which follow from what the race check has kept.
#include "sim/mlu/checks/races.h"

namespace presil::mlu {
namespace {

// The printf buffer is in GDRAM too, and the device orders its users.
bool is_programs(const Object& object) {
  return object.space == Space::gdram && (object.from_host || object.variable != nullptr);
}

}  // namespace

void Races::list_uses() {
  uses_.clear();
  for (auto& [object, reads] : reads_) {
    if (is_programs(*object) && reads.waiting.bytes() != 0) {
      uses_.push_back({object, Mode::read, std::move(reads.waiting)});
    }
  }

  constexpr std::array modes{Mode::read, Mode::write, Mode::atomic};
  std::map<const Object*, std::array<Runs, modes.size()>> found;
  for (const auto& [first, last] : shadow_.used_ranges()) {
    const Object* const object = memory_.find(first);
    if (!is_programs(*object)) continue;
    auto& [reads, writes, updates] = found[object];
    shadow_.visit_bits(first, last, Histories::mode_bits,
                       [&](Shadow::Value bits, Shadow::Address from, Shadow::Address to) {
                         const auto begin = static_cast<std::int64_t>(from);
                         const auto end = static_cast<std::int64_t>(to);
                         // A write races with all that a read or an atomic would.
                         if (Histories::has(bits, Mode::write)) return writes.add(begin, end);
                         if (Histories::has(bits, Mode::read)) reads.add(begin, end);
                         if (Histories::has(bits, Mode::atomic)) updates.add(begin, end);
                       });
  }
  for (auto& [object, runs] : found) {
    for (std::size_t i = 0; i < modes.size(); ++i) {
      Deferred regions = runs.at(i).take();
      if (regions.bytes() != 0) uses_.push_back({object, modes.at(i), std::move(regions)});
    }
  }
  std::ranges::sort(uses_, {},
                    [](const BufferUse& use) { return std::pair(use.object->begin, use.mode); });
}

}  // namespace presil::mlu
