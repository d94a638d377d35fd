#include "models/base/finding.h"

#include <array>

namespace presil {

std::span<const std::string_view> kind_names() {
  static constexpr auto names =
      std::to_array<std::string_view>({"missing-flush", "missing-invalidate",
                                       "out-of-bounds", "use-after-free",
                                       "bad-address",   "uninitialized",
                                       "bad-register",  "busy",
                                       "hang",          "leak",
                                       "stream-race",   "core-race",
                                       "barrier",       "misaligned",
                                       "wrong-space",   "bad-count",
                                       "overlap",       "mismatch",
                                       "protocol",      "unsupported",
                                       "crash",         "undefined",
                                       "thread-race",   "queue-race"});
  static_assert(names.size() == static_cast<std::size_t>(Kind::queue_race) + 1);
  return names;
}

std::string_view name_of(Kind kind) { return kind_names()[static_cast<std::size_t>(kind)]; }

std::string_view name_of(Severity severity) {
  return severity == Severity::error ? "error" : "warning";
}

std::string name_of(const Thread& thread) {
  std::string text;
  if (thread.number != 0) {
    text = "thread " + std::to_string(thread.number);
    if (!thread.name.empty() && thread.name != thread.program) text += " (" + thread.name + ")";
  }
  if (thread.process != 0) {
    if (!text.empty()) text += " of ";
    text += "process " + std::to_string(thread.process);
    if (!thread.program.empty()) text += " (" + thread.program + ")";
  }
  return text;
}

}  // namespace presil
