// The designs that a suite's tests run on, and the mutants of each.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "sim/mutate/verilog/mutant.h"
#include "sim/regress/suite.h"
#include "sim/rtl/build/builder.h"

namespace presil::mutate {

// Sources in one form: with a board's parameters, or as a board file's device.
struct Design {
  std::string name;
  rtl::BuildRequest request;  // with the flattened text
  std::vector<Edit> edits;

  [[nodiscard]] bool uses_module(const std::string& module) const;
};

// A test that runs on RTL.
struct Subject {
  regress::Test test;
  // By the name of the device, which is empty unless the board is of the family "soc".
  std::map<std::string, std::size_t> designs;
};

struct Designs {
  std::vector<Design> all;
  std::vector<Subject> subjects;
  std::set<std::string> boards;  // their names
};

// `given` has what the command line says of the sources; if it names none, they are presil's own.
// Throws Error or Interrupted.
Designs designs_of(const regress::Suite& suite, const std::vector<regress::Test>& tests,
                   const rtl::BuildRequest& given, unsigned jobs);

}  // namespace presil::mutate
