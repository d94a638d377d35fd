// All that a run of a suite came to, and the three ways to show it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/regress/command_line.h"
#include "sim/regress/result.h"
#include "sim/rtl/build/coverage.h"
#include "traces/digests/golden.h"

namespace presil::regress {

struct Tally {
  struct Group {
    std::string cause;
    std::vector<const Result*> failures;  // those with waves first
  };
  struct CycleChange {
    std::string id;
    std::uint64_t before, now;
    [[nodiscard]] double percent() const;
  };
  struct Bin {
    std::string name;
    std::uint64_t hits = 0;
  };

  Tally(const Suite& suite, std::filesystem::path folder, const Goldens& goldens,
        const std::vector<Result>& results, const std::string& rtl);

  // Runs that test alone, and leaves this run's files as they are.
  [[nodiscard]] std::string repeat_command(const Result& result) const;
  [[nodiscard]] bool passed() const { return failures == 0 && !lacks_coverage; }
  // "38 passed, 2 failed"
  [[nodiscard]] std::string verdict() const;

  const Suite& suite;
  std::filesystem::path folder;
  const std::vector<Result>& results;
  std::string rtl;      // of --rtl
  std::string designs;  // "mine.so, presil's own"; empty if no test ran on RTL
  std::size_t failures = 0;
  double seconds = 0;                      // summed over the tests
  std::vector<Group> groups;               // the largest first
  std::vector<CycleChange> cycle_changes;  // likewise
  std::map<std::string, std::vector<Bin>> coverage;
  std::size_t bins = 0;
  std::vector<std::string> missed_bins;
  std::vector<std::string> without_rtl;  // the tests that passed though nothing ran on their RTL
  bool is_whole;                         // no test of the suite was left out
  bool lacks_coverage = false;           // which the suite asks for
  std::optional<rtl::Coverage> rtl_coverage;
};

std::string summary_of(const Tally& tally);
std::string junit_of(const Tally& tally);
std::string page_of(const Tally& tally);
std::string page_part_of(const rtl::Coverage& coverage);

}  // namespace presil::regress
