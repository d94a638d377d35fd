// Runs a suite's tests on a batch, and judges each as `presil regress` does.
#pragma once

#include "sim/mutate/batch.h"
#include "sim/mutate/outcome.h"
#include "sim/mutate/test_order.h"
#include "sim/regress/examiner.h"

namespace presil::mutate {

// The methods throw Error or Interrupted.
class Judge {
 public:
  Judge(const regress::Suite& suite, const Goldens& goldens, const std::vector<Subject>& subjects)
      : suite_(suite), goldens_(goldens), subjects_(subjects), order_(subjects) {}

  // Runs every test with no mutant on, and learns its time and the mutants that it reaches. Returns
  // the first that fails.
  std::optional<regress::Result> run_unchanged(const Batch& batch, unsigned jobs);

  // Runs the tests that reach the mutant, until one fails. For several threads at once.
  Verdict try_mutant(const Batch& batch, unsigned number);

 private:
  struct Baseline {
    double seconds = 0;
    std::string reached;  // a byte for each switch
  };

  [[nodiscard]] regress::Result run(const regress::Test& test) const;
  [[nodiscard]] regress::Result run_mutant(const Batch& batch, unsigned number,
                                           TimedTest timed) const;

  const regress::Suite& suite_;
  const Goldens& goldens_;
  const std::vector<Subject>& subjects_;
  TestOrder order_;
  std::vector<Baseline> baselines_;  // of each subject
};

}  // namespace presil::mutate
