// Runs a failed test once more, for the waves of the first operation that went wrong.
#pragma once

#include "sim/regress/attempt.h"

namespace presil::regress {

struct Failure {
  const Test& test;
  const Bench& bench;
  const Attempt& attempt;  // has a report
  const Digests* golden;
  std::optional<Deviation> deviation;
};

// Whatever a test's first run must leave behind for explain().
Words options_of_first_run(const Test& test, const Bench& bench);

// Fills in the waves and the drawing, or says in the note why there are none. Throws Interrupted.
void explain(const Failure& failure, Result& result);

// "operation 7", "operations 9..12 of process 2"
std::string name_of(const Stretch& stretch, std::string_view several = "one of operations");

}  // namespace presil::regress
