// What came of each mutant, and the two ways to show it.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "sim/mutate/verilog/mutant.h"

namespace presil::mutate {

enum class Fate {
  caught,
  survived,
  equivalent,      // it survived, and the user has said why
  not_elaborated,  // for any board of the suite
  not_planted,     // the design could not be built with it, or did not pass while it was off
};

struct Verdict {
  Mutant mutant;
  Fate fate = Fate::survived;
  std::size_t tests_run = 0;  // 0 for a survivor that no test reaches
  std::string test;           // the last that ran
  std::string cause;          // of that test's failure
  std::string message;        // its particulars; or why the mutant is equivalent, or not planted
};

struct Outcome {
  std::string suite;
  std::size_t possible = 0;  // mutants that could have been chosen
  std::vector<Verdict> verdicts;
  std::vector<std::string> notes;
  std::string repeat_command;  // for the first survivor; empty if that is the whole run
  double seconds = 0;
  bool is_whole = true;  // and not interrupted

  [[nodiscard]] std::size_t count(Fate fate) const;
  // Those that the tests were run on.
  [[nodiscard]] std::size_t tried() const;
};

// "rtl/fifo.sv:12: 3f2a9c1e07 off by one", and the line before and after.
std::string description_of(const Mutant& mutant);

std::string summary_of(const Outcome& outcome);
std::string json_of(const Outcome& outcome);

// The ids of the survivors in a file of such JSON. Throws Error if it has none.
std::set<std::string> survivors_in(const std::string& path);

}  // namespace presil::mutate
