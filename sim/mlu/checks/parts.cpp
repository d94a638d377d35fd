#include "sim/mlu/checks/parts.h"

#include <fmt/core.h>

#include "sim/mlu/checks/bounds.h"
#include "sim/mlu/checks/messages.h"

namespace presil::mlu {

std::string Parts::Part::description() const {
  return fmt::format("the part '{}' ({} bytes)", name, end - begin);
}

void Parts::task_begins(const Core& core) {
  if (core.own_copy < parts_.size()) parts_[core.own_copy].clear();
}

void Parts::report_about(const Part& part, const Core& core, Finding finding) const {
  finding.others = {{"the part was declared here", sites_[part.declared].stack}};
  finding.causes = {fmt::format("part {}", part.name)};
  report(sink_, core, std::move(finding));
}

void Parts::declare(const Core& core, const Operation& operation) {
  const Arguments& call = operation.call;
  if (call.n == 0) return;
  if (core.own_copy >= parts_.size()) parts_.resize(core.own_copy + 1);
  ByEnd& parts = parts_[core.own_copy];
  const std::int64_t end = call.dst + call.n;
  auto next = parts.upper_bound(call.dst);
  const auto overlaps = [&] { return next != parts.end() && next->second.begin < end; };
  if (operation.builtin.op == Op::forget_parts) {
    while (overlaps()) next = parts.erase(next);
    return;
  }

  const Part part{call.dst, end, as<char>(call.a), sites_.here(core, &operation.builtin)};
  const Object* const object = core.machine().memory().find(part.begin);
  if (object == nullptr || !is_inside(*object, {part.begin, call.n})) {
    Finding finding{.kind = Kind::out_of_bounds, .rule = "part"};
    finding.message = part.description() + " is not in device memory";
    if (object != nullptr) {
      finding.message = fmt::format("{} at offset {} does not fit in {}", part.description(),
                                    part.begin - word(object->begin), name_of(*object));
      finding.causes = {cause_of(*object)};
    }
    return report(sink_, core, std::move(finding));
  }
  if (overlaps() && (next->second.begin != part.begin || next->second.end != part.end)) {
    const Part& other = next->second;
    const std::int64_t shared = std::min(part.end, other.end) - std::max(part.begin, other.begin);
    return report_about(
        other, core,
        {.kind = Kind::overlap,
         .rule = "part",
         .message = fmt::format("{} shares {} bytes with {}", part.description(), shared,
                                other.description()),
         .fix = "mend the offsets, or call PRESIL_FORGET_PARTS before a new layout"});
  }
  parts[part.end] = part;
}

void Parts::check(const Core& core, const Builtin& builtin, const Access& access) const {
  const ByEnd& parts = parts_[core.own_copy];
  const Region& region = access.region;
  const auto next = parts.upper_bound(region.begin);
  if (next == parts.end()) return;
  const Part& part = next->second;
  std::string where;
  if (region.begin < part.begin) {
    // The segments of another array may lie around this one.
    if (region.segments() != 1 || region.high() <= part.begin) return;
    where = fmt::format("and runs {} bytes into", region.high() - part.begin);
  } else if (region.low() < part.begin || region.high() > part.end) {
    where = excess(region, part.begin, part.end - part.begin);
  } else {
    return;
  }
  report_about(part, core,
               {.kind = Kind::out_of_bounds,
                .rule = access.operand,
                .message = fmt::format("{} {} {}", describe_access(access, &builtin), where,
                                       part.description())});
}

}  // namespace presil::mlu
