// What came of one test, and what a run of presil leaves behind.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traces/digests/digests.h"

namespace presil::regress {

inline constexpr const char* cause_time_limit = "time limit";

// Causes that say nothing of the test itself.
inline constexpr const char* cause_interrupted = "the run was interrupted";
inline constexpr const char* cause_lost_task = "its Slurm task ended first";
inline constexpr const char* cause_own_failure = "presil could not run it";

struct Result {
  std::string id;
  std::uint64_t fingerprint = 0;  // of all that the test depends on
  double seconds = 0;
  std::string cause;            // empty for a pass; like failures have the same
  std::string message;          // a failure's particulars
  bool ran_clean = false;       // so its digests are fit for a golden
  bool has_used_engine = true;  // false if it was to run on RTL, and nothing did
  Digests digests;
  std::map<std::string, std::uint64_t> coverage;

  // Of a failure.
  std::string output;  // the end of what it printed
  std::string folder;  // with its files, inside the run's folder
  std::string waves;   // likewise
  std::string waves_note;
  std::string drawing;  // SVG
  std::string caption;

  [[nodiscard]] bool passed() const { return cause.empty(); }
  [[nodiscard]] bool is_undecided() const {
    return cause == cause_interrupted || cause == cause_lost_task || cause == cause_own_failure;
  }
};

// One line of JSON. A line that is cut or foreign gives nothing.
std::string to_line(const Result& result);
std::optional<Result> from_line(std::string_view line);

// The parts of --report's file that the runner reads.
struct Report {
  struct Finding {
    std::string kind, message;
    std::string source;  // "app.cpp:41", or empty
  };
  std::string board;
  std::vector<Finding> errors;
  bool has_used_engine = true;
  Digests digests;
  std::map<std::string, std::uint64_t> coverage;
};
std::optional<Report> read_report(const std::string& path);

}  // namespace presil::regress
