// A finding: one thing that a program, or the hardware under test, did wrong.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace presil {

enum class Kind {
  missing_flush,
  missing_invalidate,
  out_of_bounds,
  use_after_free,
  bad_address,
  uninitialized,
  bad_register,
  busy,
  hang,
  leak,
  stream_race,
  core_race,
  barrier,
  misaligned,
  wrong_space,
  bad_count,
  overlap,
  mismatch,
  protocol,
  unsupported,
};

enum class Severity { error, warning };

// Code addresses of this process, innermost first. Each lies inside its instruction: a return
// address has had 1 subtracted.
using Stack = std::vector<std::uintptr_t>;

// Another place that has a part in a finding, such as "buffer 3 was allocated here".
struct RelatedLocation {
  std::string label;
  Stack stack;
};

struct Finding {
  Kind kind;
  Severity severity = Severity::error;
  // Findings with the same kind, rule and stack fold into the first, which gets a count.
  std::string rule;
  std::string message;  // what happened, to which bytes; no full stop
  std::string fix;      // the likely fix, or empty
  Stack stack;
  std::vector<RelatedLocation> others;
  bool final = false;  // the run ends with it, so it cannot be suppressed
};

// The names that reports use, indexed by Kind.
std::span<const std::string_view> kind_names();
std::string_view name_of(Kind kind);
std::string_view name_of(Severity severity);

}  // namespace presil
