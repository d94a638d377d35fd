// The findings about unwritten bytes.
#include <fmt/core.h>

#include "sim/mlu/checks/host_side.h"
#include "sim/mlu/checks/messages.h"
#include "sim/mlu/checks/unwritten.h"

namespace presil::mlu {

// One bad read is one bug, however many places its value reaches. The host's site is 0.
bool Unwritten::is_new(Value number, Sites::Id site) {
  const Origin& origin = origins_[number];
  return reported_.try_emplace({origin.root, origin.first_read}, site).first->second == site;
}

// Adds the way that the bytes took, and the fix.
void Unwritten::explain(Finding& finding, Value number) const {
  const Origin& origin = origins_[number];
  const Root& root = *origin.root;
  finding.rule = fmt::format("{} {}", root.name, origin.first_read);
  finding.causes = {fmt::format("{}", static_cast<const void*>(&root))};
  const auto add = [&](Sites::Id id, const char* verb) {
    finding.others.push_back(
        {fmt::format("{} {} here", builtin_name(sites_[id].builtin), verb), sites_[id].stack});
  };
  if (origin.stored != 0 && origin.stored != origin.first_read) add(origin.stored, "stored them");
  if (origin.first_read != 0) add(origin.first_read, "read the unwritten bytes");
  if (!root.allocated.empty()) {
    finding.others.push_back({"the unwritten buffer was allocated here", root.allocated});
    finding.fix = "cnrtMalloc does not clear memory; use cnrtMemset, or write them first";
  } else if (root.space == Space::stack) {
    finding.fix = "give the variable a value on every path";
  } else if (&root == origins_[absent_origin / 2].root) {
    finding.fix =
        "the memory core (coreId 0x80) runs this code too, and has no NRAM or WRAM; guard it with "
        "__is_ipu()";
  } else {
    finding.fix = "write them first, or keep them out of the result; on-chip memory holds junk";
  }
  if (root.space == Space::sram) {
    finding.fix +=
        "; in a Union only the memory core (coreId 0x80) carries out GDRAM2SRAM, and the others "
        "skip it";
  }
}

void Unwritten::decides(const Core& core, std::string_view subject, UnwrittenOrigin origin,
                        Severity severity) {
  const Value number = number_of(origin);
  // A warning must not hide a later error.
  if (severity == Severity::error && !is_new(number, sites_.here(core, nullptr))) return;
  Finding finding{.kind = Kind::uninitialized,
                  .severity = severity,
                  .message = fmt::format("{} depends on unwritten bytes of {}", subject,
                                         origins_[number].root->name)};
  explain(finding, number);
  report(sink_, core, std::move(finding));
}

void Unwritten::use(const Core& core, const Access& access, const Builtin* builtin, bool any) {
  Holes holes;
  find_holes(access.region, holes);
  if (holes.empty()) return;
  std::int64_t missing = 0;
  for (const Hole& hole : holes) missing += hole.end - hole.begin;
  if (!any && missing < access.region.bytes) return;
  const Hole& first = holes.front();
  const Origin& origin = origins_[first.origin];
  if (origin.first_read != 0 && !is_new(first.origin, sites_.here(core, builtin))) return;

  Finding finding{.kind = Kind::uninitialized};
  access.region.for_part(first.begin, first.end, [&](std::int64_t begin, std::int64_t bytes) {
    if (!finding.message.empty()) return;
    finding.message = fmt::format("{} depends on {}", builtin_name(builtin),
                                  bytes_of(*memory_.find(begin), begin, begin + bytes));
  });
  const Space space = origin.root->space;
  if (origin.first_read != 0) {
    finding.message += fmt::format(", which come from unwritten bytes of {}", origin.root->name);
  } else if (space == Space::gdram) {
    finding.message += ", which nothing has written";
  } else {
    finding.message +=
        fmt::format(", which this {} has not written", space == Space::sram ? "job" : "task");
  }
  explain(finding, first.origin);
  report(sink_, core, std::move(finding));
}

void Unwritten::copy_to_host(const Region& region) {
  struct Found {
    Hole first;
    std::int64_t bytes = 0;
  };
  Holes holes;
  find_holes(region, holes);
  std::map<std::pair<const Root*, Sites::Id>, Found> by_read;
  for (const Hole& hole : holes) {
    const Origin& origin = origins_[hole.origin];
    if (origin.first_read == 0) continue;
    Found& found = by_read.try_emplace({origin.root, origin.first_read}, hole).first->second;
    found.bytes += hole.end - hole.begin;
  }
  std::vector<Found> in_order;
  in_order.reserve(by_read.size());
  for (const auto& [read, found] : by_read) in_order.push_back(found);
  std::ranges::sort(in_order, {}, [](const Found& found) { return found.first.begin; });

  for (const auto& [hole, bytes] : in_order) {
    if (!is_new(hole.origin, 0)) continue;
    const std::int64_t more = bytes - (hole.end - hole.begin);
    Finding finding{
        .kind = Kind::uninitialized,
        .message = fmt::format("the host copies back {}{}, which come from unwritten bytes of {}",
                               bytes_of(*memory_.find(region.begin), region.begin + hole.begin,
                                        region.begin + hole.end),
                               more == 0 ? "" : fmt::format(" and {} more bytes", more),
                               origins_[hole.origin].root->name),
        .stack = host_stack()};
    explain(finding, hole.origin);
    sink_(finding);
  }
}

}  // namespace presil::mlu
