#include "sim/mlu/checks/unwritten.h"

#include "sim/mlu/checks/messages.h"

namespace presil::mlu {
namespace {

UnwrittenOrigin to_scalar(Unwritten::Value number) { return UnwrittenOrigin{number} * 2 + 1; }

}  // namespace

Unwritten::Unwritten(const Sink& sink, Memory& memory, Sites& sites, Generation generation)
    : shadow(memory.begin(), Memory::arena_bytes, false),
      sink_(sink),
      memory_(memory),
      sites_(sites),
      generation_(generation) {
  const Root& absent = *roots_.insert({"NRAM or WRAM", {}, Space::nram}).first;
  number_of(Origin{&absent, 0, 0});
}

Unwritten::Value Unwritten::number_of(const Origin& origin) {
  const auto [found, added] = numbers_.try_emplace(origin, origins_.size());
  if (added) origins_.push_back(origin);
  return found->second;
}

Unwritten::Value Unwritten::number_of(UnwrittenOrigin origin) {
  if (origin % 2 == 1) return origin / 2;
  const char* const name = as<const char>(static_cast<std::int64_t>(origin));
  Value& number = local_numbers_[origin];
  // Another library may have been loaded at the same address.
  if (number == 0 || origins_[number].root->name != name) {
    number = number_of(Origin{&*roots_.insert({name, {}, Space::stack}).first, 0, 0});
  }
  return number;
}

Unwritten::Value Unwritten::with_mask(Value number, std::uint8_t mask) {
  Origin origin = origins_[number];
  return std::exchange(origin.mask, mask) == mask ? number : number_of(origin);
}

Unwritten::Value Unwritten::once_read(Value number, Sites::Id site) {
  Origin origin = origins_[number];
  if (origin.first_read != 0) return number;
  origin.first_read = site;
  return number_of(origin);
}

Unwritten::Value Unwritten::blank(const Object& object) {
  if (object.absent) return number_of(absent_origin) << origin_shift;
  const Root& root = *roots_.insert({name_of(object), object.allocated, object.space}).first;
  return number_of(Origin{&root, 0, 0}) << origin_shift;
}

void Unwritten::reset(const Object& object, Value state) {
  ++era_;
  shadow.assign(word(object.begin), word(object.begin + object.bytes), state);
}

bool Unwritten::strided_has_holes(const Region& region) const {
  const std::int64_t low = region.low();
  const std::int64_t high = region.high();
  // The gaps are quicker to include than to skip, unless they are many pages long.
  if ((high - low) >> 16 < region.segments() && shadow.bits(low, high) <= marks) return false;
  Value found = 0;
  region.for_each(
      [&](std::int64_t begin, std::int64_t bytes) { found |= shadow.bits(begin, begin + bytes); });
  return found > marks;
}

void Unwritten::find_holes(const Region& region, Holes& holes) {
  holes.clear();
  if (!has_holes(region)) return;
  std::int64_t offset = 0;
  region.joined().for_each([&](std::int64_t start, std::int64_t bytes) {
    shadow.visit(start, start + bytes, [&](Value value, Address begin, Address end) {
      if (value <= marks) return;
      const Hole hole{offset + static_cast<std::int64_t>(begin - start),
                      offset + static_cast<std::int64_t>(end - start), value >> origin_shift};
      if (!holes.empty() && holes.back().end == hole.begin && holes.back().origin == hole.origin) {
        holes.back().end = hole.end;
      } else {
        holes.push_back(hole);
      }
    });
    offset += bytes;
  });
}

void Unwritten::write(const Region& region) {
  if (!has_holes(region)) return;
  region.joined().for_each([&](std::int64_t begin, std::int64_t bytes) {
    shadow.update(begin, begin + bytes, [](Value old, Address, Address) { return old & marks; });
  });
}

void Unwritten::write(const Region& region, const Holes& holes, Sites::Id site) {
  write(region);
  if (holes.empty() || region.bytes == 0) return;
  ++era_;
  const Space space = memory_.find(region.begin)->space;
  const bool in_gdram = space == Space::gdram;
  const Region joined = region.joined();
  Value from = 0;
  Value to = 0;
  for (const Hole& hole : holes) {
    if (std::exchange(from, hole.origin) != hole.origin) {
      Origin origin = origins_[from];
      const bool stays_local = space == Space::stack && origin.root->space == Space::stack;
      if (origin.first_read == 0 && !stays_local) origin.first_read = site;
      if (site != 0) origin.stored = in_gdram ? site : 0;
      to = origin == origins_[from] ? from : number_of(origin);
    }
    joined.for_part(hole.begin, hole.end, [&](std::int64_t begin, std::int64_t bytes) {
      fill_holes({begin, bytes}, to);
    });
  }
}

// Two sources may each leave some bits of one byte unwritten.
void Unwritten::fill_holes(const Region& region, Value number) {
  const std::uint8_t mask = origins_[number].mask;
  shadow.update(region.begin, region.high(), [&](Value old, Address, Address) -> Value {
    if (old == 0) return 0;
    const bool adds_bits = old > marks && mask != 0xff;
    const Value joined =
        adds_bits ? with_mask(number, mask | origins_[old >> origin_shift].mask) : number;
    return (old & marks) | joined << origin_shift;
  });
}

UnwrittenOrigin Unwritten::operation(const Core& core, const Operation& operation) {
  const std::span<const Access> accesses = operation.accesses;
  const auto is_read = [&](const Access& access) { return !access.write || access.atomic; };
  if (core.operand_origin == 0 && std::ranges::none_of(accesses, [&](const Access& access) {
        return is_read(access) && has_holes(access.region);
      })) {
    for (const Access& access : accesses) {
      if (access.write && has_holes(access.region)) write(access.region);
    }
    return 0;
  }

  if (accesses.front().steers) {
    if (!is_written_mask(operation)) use(core, accesses.front(), &operation.builtin, true);
    return 0;
  }
  flow_.returned.clear();
  for (std::size_t i = 0; i < Flow::max_accesses; ++i) {
    flow_.before.at(i).clear();
    flow_.after.at(i).clear();
    if (i < accesses.size() && is_read(accesses[i]))
      find_holes(accesses[i].region, flow_.before[i]);
  }
  count_as_flow_does(operation);
  if (std::ranges::any_of(flow_.before, [](const Holes& holes) { return !holes.empty(); })) {
    flow_.carry(operation, generation_);
    if (operation.builtin.shape == Shape::compare_to_bits) from_bits(flow_.after[2]);
  }
  if (core.operand_origin != 0) {
    flow_.carry_scalar(operation, with_mask(number_of(core.operand_origin), 0xff));
  }
  const Sites::Id site = sites_.here(core, &operation.builtin);
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    if (accesses[i].write) write(accesses[i].region, flow_.after.at(i), site);
  }
  return flow_.returned.empty() ? 0 : to_scalar(once_read(flow_.returned.front().origin, site));
}

UnwrittenOrigin Unwritten::load(const Core& core, const Region& region, std::uint8_t* mask) {
  Holes& holes = flow_.before[0];
  find_holes(region, holes);
  if (holes.empty()) return 0;
  for (const Hole& hole : holes) {
    std::fill(mask + hole.begin, mask + hole.end, origins_[hole.origin].mask);
  }
  const Value number = holes.front().origin;
  if (origins_[number].root->space == Space::stack) return to_scalar(number);
  return to_scalar(once_read(number, sites_.here(core, nullptr)));
}

void Unwritten::store(const Core& core, const Region& region, const std::uint8_t* mask,
                      bool repeats, UnwrittenOrigin origin) {
  Holes& holes = flow_.before[0];
  holes.clear();
  const Value number = number_of(origin);
  const std::int64_t step = repeats ? region.bytes : 1;
  const ResultHoles result(holes, 1);
  for (std::int64_t i = 0; i < region.bytes; i += step) {
    if (mask[i] != 0) result.add(i, i + step, with_mask(number, mask[i]));
  }
  write(region, holes, sites_.here(core, nullptr));
}

void Unwritten::copy(const Core* core, const Region& to, const Region& from) {
  Holes& holes = flow_.before[0];
  find_holes(from, holes);
  write(to, holes, core != nullptr && !holes.empty() ? sites_.here(*core, nullptr) : 0);
}

}  // namespace presil::mlu
