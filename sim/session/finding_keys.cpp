#include "sim/session/finding_keys.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace presil {
namespace {

std::string without_digits(std::string text) {
  std::erase_if(text, [](char letter) { return letter >= '0' && letter <= '9'; });
  return text;
}

std::string lines_of(std::span<const Frame> stack) {
  std::string lines;
  for (const Frame& frame : stack) {
    lines += frame.line != 0 ? fmt::format(" {} {}:{}", frame.function, frame.file, frame.line)
                             : fmt::format(" {}+{}", frame.module, frame.offset);
  }
  return lines;
}

std::string addresses_of(std::span<const Frame> stack) {
  std::string addresses;
  for (const Frame& frame : stack) addresses += fmt::format(" {}+{}", frame.module, frame.offset);
  return addresses;
}

}  // namespace

std::string key_by_address(const LocatedFinding& finding) {
  return fmt::format("address {} {}{}", name_of(finding.kind), finding.rule,
                     addresses_of(finding.stack));
}

// A compiler copies a line as it unrolls a loop. The words tell apart the statements of one macro.
std::string key_by_source(const LocatedFinding& finding) {
  return fmt::format("source {} {} {} {}{}", name_of(finding.kind), finding.rule, finding.final,
                     without_digits(finding.message), lines_of(finding.stack));
}

std::vector<std::string> keys_by_cause(const LocatedFinding& finding) {
  if (finding.causes.empty() || finding.final || finding.stack.empty()) return {};
  // The host may find unwritten bytes, and the first other place is then in the kernel.
  const bool has_other = !finding.others.empty() && !finding.others.front().stack.empty();
  const bool is_carried = finding.kind == Kind::uninitialized && has_other;
  const Frame& kernel = (is_carried ? finding.others.front().stack : finding.stack).back();
  const std::string scope = fmt::format("cause {} {} {} {} ", name_of(finding.kind),
                                        name_of(finding.severity), kernel.file, kernel.function);
  const std::string innermost_line = lines_of(std::span(finding.stack).first(1));
  // Another operand of the same call, and the same statement under another caller.
  std::vector keys{scope + addresses_of(finding.stack),
                   scope + without_digits(finding.message) + innermost_line};
  if (is_carried) keys.clear();  // one copy to the host may bring several bugs to light
  if (finding.kind == Kind::core_race && has_other) {
    const std::string here = lines_of(finding.stack);
    const std::string there = lines_of(finding.others.front().stack);
    keys.push_back(scope + std::min(here, there) + std::max(here, there));
  }
  for (const std::string& cause : finding.causes) keys.push_back(scope + cause);
  return keys;
}

}  // namespace presil
