#include "sim/mlu/checks/locals.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/mlu/checks/bounds.h"
#include "sim/mlu/checks/messages.h"

namespace presil::mlu {

void Locals::task_begins(const Core& core) {
  if (stacks_.size() <= core.own_copy) stacks_.resize(core.own_copy + 1);
  remove_below(core, INT64_MAX);
}

void Locals::add(const Core& core, const Region& bytes, const char* name) {
  stacks_[core.own_copy].push_back({bytes.begin, bytes.high(), name});
  unwritten_.shadow.assign(bytes.begin, bytes.high(), Unwritten::present);
}

void Locals::remove_below(const Core& core, std::int64_t limit) {
  std::vector<Local>& stack = stacks_[core.own_copy];
  for (; !stack.empty() && stack.back().begin < limit; stack.pop_back()) {
    unwritten_.shadow.assign(stack.back().begin, stack.back().end, 0);
  }
}

bool Locals::holds(const Core& core, const Region& region) const {
  const std::vector<Local>& stack = stacks_[core.own_copy];
  return std::any_of(stack.rbegin(), stack.rend(), [&](const Local& local) {
    return local.begin <= region.low() && region.high() <= local.end;
  });
}

void Locals::report_stray(const Core& core, const Access& access, const Builtin* builtin) const {
  const std::int64_t address = access.region.begin;
  const auto distance = [&](const Local& local) {
    return std::max({local.begin - address, address - local.end, std::int64_t{0}});
  };
  const std::vector<Local>& stack = stacks_[core.own_copy];
  const auto nearest = std::ranges::min_element(stack, {}, distance);
  Finding finding{.kind = Kind::out_of_bounds,
                  .message = fmt::format("{} on the stack, outside every local variable",
                                         describe_access(access, builtin)),
                  .fix = "look for a wild index, or a pointer into a call that has returned"};
  bool is_harmless = builtin == nullptr || !access.write;
  if (nearest != stack.end()) {
    const Region bytes{nearest->begin, nearest->end - nearest->begin};
    const std::int64_t margin = local_margin_bytes(bytes.bytes);
    if (distance(*nearest) <= margin) finding = overrun(access, builtin, bytes, nearest->name);
    is_harmless |= access.region.low() >= nearest->begin - margin &&
                   access.region.high() <= nearest->end + margin;
  }
  if (!is_harmless) throw FinalFinding(std::move(finding));
  report(sink_, core, std::move(finding));
}

}  // namespace presil::mlu
