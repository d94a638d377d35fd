#pragma once

#include <gmock/gmock.h>

#include <regex>
#include <string>
#include <vector>

#include "testbench/support/run.h"

namespace presil::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

inline Run run_case(const std::string& board, const Words& name_and_arguments, Words options = {}) {
  options.insert(options.end(), {"--board", board});
  Words program{built("tests/driver_cases")};
  program.insert(program.end(), name_and_arguments.begin(), name_and_arguments.end());
  return run(options, program);
}

// The case ran to its end, and presil had nothing to say.
inline testing::AssertionResult clean(const Run& run) {
  if (run.status == 0 && run.out.ends_with("done\n") && run.err.empty() && run.findings.empty()) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << run;
}

// The same, but that presil may have said that a check gave up.
inline testing::AssertionResult clean_or_gave_up(Run run) {
  static const std::regex note("presil: note: the missing-invalidate check gave up [^\n]*\n");
  run.err = std::regex_replace(run.err, note, "");
  return clean(run);
}

// The finding's stack has the line that the case marked as guilty.
inline testing::AssertionResult blames_guilty_line(const Run& run, const ReportedFinding& finding) {
  const std::size_t at = run.out.find("guilty ");
  for (const ReportedFrame& frame : finding.stack) {
    if (at != std::string::npos && frame.file.ends_with(".cpp") &&
        frame.line == std::stoul(run.out.substr(at + 7))) {
      return testing::AssertionSuccess();
    }
  }
  return testing::AssertionFailure() << run;
}

}  // namespace presil::test
