#include "sim/mlu/checks/unwritten.h"

#include <fmt/core.h>

#include "sim/mlu/checks/host_side.h"
#include "sim/mlu/checks/messages.h"

namespace presil::mlu {

Unwritten::Unwritten(const Sink& sink, Memory& memory, Sites& sites, Generation generation)
    : shadow(memory.begin(), Memory::arena_bytes, false),
      sink_(sink),
      memory_(memory),
      sites_(sites),
      generation_(generation) {}

Unwritten::Value Unwritten::number_of(const Origin& origin) {
  const auto [found, added] = numbers_.try_emplace(origin, origins_.size());
  if (added) origins_.push_back(origin);
  return found->second;
}

Unwritten::Value Unwritten::blank(const Object& object) {
  const Root& root = *roots_.insert({name_of(object), object.allocated, object.space}).first;
  return number_of({&root, 0, 0}) << origin_shift;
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
  if (holes.empty()) return;
  ++era_;
  const bool in_gdram = memory_.find(region.begin)->space == Space::gdram;
  const Region joined = region.joined();
  Value from = 0;
  Value to = 0;
  for (const Hole& hole : holes) {
    if (std::exchange(from, hole.origin) != hole.origin) {
      Origin origin = origins_[from];
      if (origin.first_read == 0) origin.first_read = site;
      if (site != 0) origin.stored = in_gdram ? site : 0;
      to = (origin == origins_[from] ? from : number_of(origin)) << origin_shift;
    }
    joined.for_part(hole.begin, hole.end, [&](std::int64_t begin, std::int64_t bytes) {
      shadow.update(begin, begin + bytes,
                    [&](Value old, Address, Address) { return old == 0 ? 0 : (old & marks) | to; });
    });
  }
}

void Unwritten::operation(const Core& core, const Operation& operation) {
  const std::span<const Access> accesses = operation.accesses;
  const auto is_read = [&](const Access& access) { return !access.write || access.atomic; };
  if (std::ranges::none_of(accesses, [&](const Access& access) {
        return is_read(access) && has_holes(access.region);
      })) {
    for (const Access& access : accesses) {
      if (access.write && has_holes(access.region)) write(access.region);
    }
    return;
  }

  if (accesses.front().steers) return use(core, accesses.front(), &operation.builtin, true);
  flow_.returned.clear();
  for (std::size_t i = 0; i < Flow::max_accesses; ++i) {
    flow_.before.at(i).clear();
    flow_.after.at(i).clear();
    if (i < accesses.size() && is_read(accesses[i]))
      find_holes(accesses[i].region, flow_.before[i]);
  }
  flow_.carry(operation, generation_);
  if (!flow_.returned.empty()) {
    use(core, accesses[operation.builtin.shape == Shape::pack ? 1 : 0], &operation.builtin, true);
  }
  const Sites::Id site = sites_.here(core, &operation.builtin);
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    if (accesses[i].write) write(accesses[i].region, flow_.after.at(i), site);
  }
}

void Unwritten::copy(const Core* core, const Region& to, const Region& from) {
  Holes& holes = flow_.before[0];
  find_holes(from, holes);
  write(to, holes, core != nullptr && !holes.empty() ? sites_.here(*core, nullptr) : 0);
}

void Unwritten::explain(Finding& finding, Value number) const {
  const Origin& origin = origins_[number];
  const Root& root = *origin.root;
  finding.rule = std::to_string(number);
  if (origin.first_read == 0) {
    const char* const owner = root.space == Space::sram ? "this job has not" : "this task has not";
    finding.message +=
        fmt::format(", which {} written", root.space == Space::gdram ? "nothing has" : owner);
  } else {
    finding.message += fmt::format(", which come from unwritten bytes of {}", root.name);
    const auto add = [&](Sites::Id id, const char* verb) {
      finding.others.push_back(
          {fmt::format("{} {} here", builtin_name(sites_[id].builtin), verb), sites_[id].stack});
    };
    if (origin.stored != 0 && origin.stored != origin.first_read) add(origin.stored, "stored them");
    add(origin.first_read, "read the unwritten bytes");
  }
  if (!root.allocated.empty()) {
    finding.others.push_back({"the unwritten buffer was allocated here", root.allocated});
  }
  finding.fix = root.allocated.empty()
                    ? "write them first, or keep them out of the result; on-chip memory holds junk"
                    : "cnrtMalloc does not clear memory; use cnrtMemset, or write them first";
  if (root.space == Space::sram) {
    finding.fix +=
        "; in a Union only the memory core (coreId 0x80) carries out GDRAM2SRAM, and the others "
        "skip it";
  }
}

void Unwritten::use(const Core& core, const Access& access, const Builtin* builtin, bool any) {
  Holes holes;
  find_holes(access.region, holes);
  if (holes.empty()) return;
  std::int64_t missing = 0;
  for (const Hole& hole : holes) missing += hole.end - hole.begin;
  if (!any && missing < access.region.bytes) return;
  Finding finding{.kind = Kind::uninitialized};
  access.region.for_part(
      holes.front().begin, holes.front().end, [&](std::int64_t begin, std::int64_t bytes) {
        if (!finding.message.empty()) return;
        finding.message = fmt::format("{} {} {}", builtin_name(builtin),
                                      builtin != nullptr ? "depends on" : "reads",
                                      bytes_of(*memory_.find(begin), begin, begin + bytes));
      });
  explain(finding, holes.front().origin);
  report(sink_, core, std::move(finding));
}

void Unwritten::copy_to_host(const Region& region) {
  Holes holes;
  find_holes(region, holes);
  std::map<Value, std::pair<Hole, std::int64_t>> by_origin;  // the first hole, and all their bytes
  for (const Hole& hole : holes) {
    if (origins_[hole.origin].first_read == 0) continue;
    by_origin.try_emplace(hole.origin, hole, 0).first->second.second += hole.end - hole.begin;
  }
  for (const auto& [origin, found] : by_origin) {
    const auto& [hole, bytes] = found;
    const std::int64_t more = bytes - (hole.end - hole.begin);
    Finding finding{
        .kind = Kind::uninitialized,
        .message = fmt::format("the host copies back {}{}",
                               bytes_of(*memory_.find(region.begin), region.begin + hole.begin,
                                        region.begin + hole.end),
                               more == 0 ? "" : fmt::format(" and {} more bytes", more)),
        .stack = host_stack()};
    explain(finding, origin);
    sink_(finding);
  }
}

}  // namespace presil::mlu
