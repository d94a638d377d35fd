#include "sim/mlu/checks/sites.h"

#include <fmt/core.h>

#include "models/mlu/core/machine.h"

namespace presil::mlu {
namespace {

// So that an endless loop over a fault ends as soon as another.
constexpr std::uint64_t report_steps = 8192;

}  // namespace

Sites::Id Sites::find(std::uint64_t key, const Core& core, const Builtin* builtin,
                      std::size_t depth) {
  const auto [found, added] = ids_.try_emplace(key, sites_.size() + 1);
  if (added) {
    Stack stack = core.stack();
    stack.resize(std::min(stack.size(), depth));
    sites_.push_back({std::move(stack), builtin});
  }
  return found->second;
}

void report(const Sink& sink, const Core& core, Finding finding) {
  finding.message = fmt::format("{}: {}", core.name(), finding.message);
  finding.stack = core.stack();
  report_again(sink, core, finding);
}

void report_again(const Sink& sink, const Core& core, const Finding& finding) {
  core.machine().spend(report_steps);
  sink(finding);
}

}  // namespace presil::mlu
