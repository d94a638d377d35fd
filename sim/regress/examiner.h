// Runs a test, and judges it by how it ends and by its golden.
#pragma once

#include <map>
#include <mutex>

#include "sim/regress/folder.h"
#include "sim/regress/suite.h"
#include "sim/regress/suite_coverage.h"
#include "traces/digests/golden.h"

namespace presil::regress {

// For several threads at once.
class Examiner {
 public:
  // With `updating`, a test need not match its golden. That many failures of each cause get waves.
  // `coverage` may be null.
  Examiner(const Suite& suite, const Goldens& goldens, const Folder& folder, bool updating,
           std::int64_t with_waves, const SuiteCoverage* coverage)
      : suite_(suite),
        goldens_(goldens),
        folder_(folder),
        updating_(updating),
        with_waves_(with_waves),
        coverage_(coverage) {}

  // Throws Interrupted, or Error if its files cannot be written.
  Result examine(const Test& test);

  // Changes with the test's command and golden, and with the files that it names.
  [[nodiscard]] std::uint64_t fingerprint(const Test& test) const;

 private:
  bool may_have_waves(const std::string& cause);
  [[nodiscard]] std::string designs_of(const Test& test) const;

  const Suite& suite_;
  const Goldens& goldens_;
  const Folder& folder_;
  bool updating_;
  std::int64_t with_waves_;
  const SuiteCoverage* coverage_;
  std::mutex lock_;
  std::map<std::string, std::int64_t> failures_;  // by cause
  mutable std::mutex designs_lock_;
  mutable std::map<std::pair<std::string, bool>, std::string>
      designs_;  // by board, and on the model
};

// Runs it in that folder, which is empty, and makes no waves. Throws Interrupted or Error.
Result examine_once(const Suite& suite, const Goldens& goldens, const Test& test,
                    const std::filesystem::path& folder);

// "data and pins differ from operation 7 on (3 of 40 differ)", and so on.
std::string describe(const Deviation& deviation, const Digests& golden, const Digests& run);

}  // namespace presil::regress
