#include "sim/session/located.h"

#include "util/native/loaded_module.h"

namespace presil {

std::optional<Frame> locate_in_this_process(std::uintptr_t address) {
  const std::optional<LoadedModule> module = users_module_at(address);
  if (!module) return std::nullopt;
  return Frame{.module = module->path.data(), .offset = address - module->load_bias};
}

std::vector<Frame> locate(const Stack& stack, const FrameLocator& locator) {
  std::vector<Frame> frames;
  for (const std::uintptr_t address : stack) {
    if (std::optional<Frame> frame = locator(address)) frames.push_back(std::move(*frame));
  }
  return frames;
}

LocatedFinding locate(const Finding& finding, const FrameLocator& locator) {
  LocatedFinding located{.kind = finding.kind,
                         .severity = finding.severity,
                         .final = finding.final,
                         .rule = finding.rule,
                         .message = finding.message,
                         .fix = finding.fix,
                         .stack = locate(finding.stack, locator),
                         .thread = finding.thread,
                         .causes = finding.causes};
  for (const RelatedLocation& other : finding.others) {
    located.others.push_back({other.label, locate(other.stack, locator), other.thread});
  }
  return located;
}

}  // namespace presil
