#include "sim/session/located.h"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

namespace presil {
namespace fs = std::filesystem;

std::optional<Frame> locate_in_this_process(std::uintptr_t address) {
  // Unlike dladdr this takes no lock, which another thread may hold while it waits for ours.
  dl_find_object found{};
  if (_dl_find_object(reinterpret_cast<void*>(address), &found) != 0) return std::nullopt;
  const link_map& module = *found.dlfo_link_map;
  const std::string name = fs::path(module.l_name).filename();
  if (name.starts_with("libpresil_") || name == "libcnrt.so") return std::nullopt;
  std::error_code ignored;
  const fs::path path = name.empty() ? fs::read_symlink("/proc/self/exe", ignored)
                                     : fs::absolute(module.l_name, ignored);
  if (path.empty()) return std::nullopt;
  return Frame{.module = path, .offset = address - module.l_addr};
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
                         .thread = finding.thread};
  for (const RelatedLocation& other : finding.others) {
    located.others.push_back({other.label, locate(other.stack, locator), other.thread});
  }
  return located;
}

}  // namespace presil
