#include "sim/mutate/judge.h"

#include <cmath>

#include "sim/mutate/mutant_switch.h"
#include "sim/regress/pool.h"
#include "util/os/error.h"
#include "util/os/temporary_folder.h"

namespace presil::mutate {
namespace {

// A mutant that takes longer than this hangs.
double time_limit_for(double unchanged_seconds) {
  return std::ceil(10 * (1 + (4 * unchanged_seconds))) / 10;
}

regress::Test with_time_limit(regress::Test test, double seconds) {
  regress::Entry entry = *test.entry;
  entry.time_limit = std::min(entry.time_limit, seconds);
  test.entry = std::make_shared<const regress::Entry>(std::move(entry));
  return test;
}

}  // namespace

regress::Result Judge::run(const regress::Test& test) const {
  const TemporaryFolder folder;
  return regress::examine_once(suite_, goldens_, test, folder.path);
}

std::optional<regress::Result> Judge::run_unchanged(const Batch& batch, unsigned jobs) {
  baselines_.assign(subjects_.size(), {});
  const TemporaryFolder folder;
  try {
    regress::in_parallel(subjects_.size(), jobs, [&](std::size_t i) {
      const std::string reached = folder.path / std::to_string(i);
      write_file(reached, std::string(max_switches, 0));
      regress::Test test = batch.test_of(subjects_[i], 0);
      test.added_environment["PRESIL_REACHED"] = reached;
      const regress::Result result = run(test);
      if (!result.passed()) throw regress::Result(result);
      baselines_[i] = {result.seconds, read_file(reached).substr(0, batch.size() + 1)};
      std::filesystem::remove(reached);
    });
  } catch (const regress::Result& failure) {
    return failure;
  }
  return std::nullopt;
}

// A busy machine or a full disk must not pass for a catch, so after such an end the test runs
// without the mutant.
regress::Result Judge::run_mutant(const Batch& batch, unsigned number, TimedTest timed) const {
  const Subject& subject = subjects_[timed.subject];
  for (;;) {
    const double limit = time_limit_for(timed.seconds);
    regress::Result result = run(with_time_limit(batch.test_of(subject, number), limit));
    const bool is_late = result.cause == regress::cause_time_limit;
    if (!is_late && result.cause != regress::cause_own_failure) return result;
    const regress::Result unchanged = run(batch.test_of(subject, 0));
    if (!unchanged.passed()) {
      throw Error("{} now fails on the unchanged design: {}: {}", unchanged.id, unchanged.cause,
                  unchanged.message);
    }
    if (!is_late || 2 * unchanged.seconds < limit) return result;
    timed.seconds = unchanged.seconds;
  }
}

Verdict Judge::try_mutant(const Batch& batch, unsigned number) {
  Verdict verdict{batch.mutant(number), Fate::survived};
  std::vector<TimedTest> tests;
  for (std::size_t i = 0; i < subjects_.size(); ++i) {
    if (baselines_[i].reached[number] != 0) tests.push_back({i, baselines_[i].seconds});
  }
  for (const TimedTest& timed : order_.sorted(std::move(tests), verdict.mutant)) {
    const regress::Result result = run_mutant(batch, number, timed);
    order_.note(timed.subject, verdict.mutant, !result.passed());
    ++verdict.tests_run;
    verdict.test = result.id;
    if (result.passed()) continue;
    verdict.fate = Fate::caught;
    verdict.cause = result.cause;
    verdict.message = result.message;
    break;
  }
  return verdict;
}

}  // namespace presil::mutate
