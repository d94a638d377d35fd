// Line and toggle coverage of the RTL, over the tests of a run.
#pragma once

#include "sim/regress/folder.h"
#include "sim/regress/suite.h"
#include "sim/rtl/build/coverage_counts.h"
#include "util/os/process.h"

namespace presil::regress {

// Each test's counts lie in a file of their own, so that a resumed run and Slurm's tasks keep
// theirs. The methods throw Error, and the last three may be called from several threads at once.
class SuiteCoverage {
 public:
  explicit SuiteCoverage(const Folder& folder) : folder_(folder) {}

  // Builds the designs that count, so that no test spends its time on that.
  void prepare(const Suite& suite, const std::vector<Test>& tests, unsigned jobs);

  // Before and after the test's first run, which is to have the options that begin() returns.
  [[nodiscard]] Words begin(const Test& test) const;
  void end(const Test& test) const;

  // Of the tests that have run to their end without a finding.
  [[nodiscard]] rtl::CoverageCounts merged(const std::vector<Result>& results) const;

 private:
  [[nodiscard]] std::filesystem::path file_of(const std::string& test_id) const;
  [[nodiscard]] std::filesystem::path raw_folder_of(const Test& test) const;

  const Folder& folder_;
  std::map<std::string, std::string> own_designs_;  // by the test's id
};

}  // namespace presil::regress
