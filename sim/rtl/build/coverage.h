// Line and toggle coverage of a design, from its counts.
#pragma once

#include <string>
#include <vector>

#include "sim/rtl/build/coverage_counts.h"

namespace presil::rtl {

struct Share {
  std::size_t covered = 0;
  std::size_t all = 0;

  void count(bool is_covered);
  Share& operator+=(const Share& other);
  // "97.5%". It is rounded down, so that 100% means all.
  [[nodiscard]] std::string percent() const;
};

// A line is covered once each of its branches has run, and a bit once it has changed after the
// first reset; in any instance.
struct Coverage {
  // A signal with bits that never changed.
  struct StillSignal {
    int line = 0;
    std::string name;
    std::string bits;  // "31:8, 3"; empty if it is all of them
  };

  struct File {
    std::string path;
    Share lines;
    Share bits;
    std::vector<int> missed_lines;
    std::vector<StillSignal> still_signals;
  };

  explicit Coverage(const CoverageCounts& counts);

  // "line coverage 97.5% (390 of 400 lines), toggle coverage 80.0% (800 of 1000 bits)"
  [[nodiscard]] std::string summary() const;

  std::vector<File> files;
  Share lines;
  Share bits;
};

// A tracefile, as genhtml and editors read. Each bit of a signal is a branch of the line that
// declares it.
std::string lcov_of(const CoverageCounts& counts);

}  // namespace presil::rtl
