// A finding: one thing that a program, or the hardware under test, did wrong.
#pragma once

#include <cstdint>
#include <exception>
#include <span>
#include <string>
#include <string_view>
#include <utility>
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
  crash,
  undefined,
  thread_race,
  queue_race,
};

enum class Severity { error, warning };

// Code addresses of this process, innermost first. Each lies inside its instruction: a return
// address has had 1 subtracted.
using Stack = std::vector<std::uintptr_t>;

// A thread of one of the run's processes. Both count from 1, and are 0 where they are unknown.
struct Thread {
  std::uint32_t process = 0;
  std::uint32_t number = 0;
  std::string program;
  std::string name;
};

// Another place that has a part in a finding, such as "buffer 3 was allocated here".
struct RelatedLocation {
  std::string label;
  Stack stack;
  Thread thread;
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
  Thread thread;       // who made it; this takes no part in folding
  // What it has in common with other findings of the same bug in a kernel, such as a variable.
  std::vector<std::string> causes;
};

// Carries a finding after which nothing can go on up to the code that reports it and ends the run.
// A failure of presil itself is an Error instead.
struct FinalFinding : std::exception {
  explicit FinalFinding(Finding cause) : finding(std::move(cause)) { finding.final = true; }
  [[nodiscard]] const char* what() const noexcept override { return finding.message.c_str(); }

  Finding finding;
};

// The names that reports use, indexed by Kind.
std::span<const std::string_view> kind_names();
std::string_view name_of(Kind kind);
std::string_view name_of(Severity severity);

// "thread 2 (worker) of process 1 (app)", without the parts that are unknown.
std::string name_of(const Thread& thread);

}  // namespace presil
