// One run of presil for a test, with its files in the test's folder.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "sim/regress/command_line.h"
#include "sim/regress/result.h"

namespace presil::regress {

struct Attempt {
  int status = 0;
  std::optional<Report> report;
  std::filesystem::path output;  // all that it printed

  // Of the output, at most a few kilobytes.
  [[nodiscard]] std::string last_lines() const;
};

struct Bench {
  std::filesystem::path suite_folder;
  std::filesystem::path folder;

  // Leaves NAME.json, and NAME.txt, which starts with the command unless NAME is "run". If the
  // test compares its standard output, the run named "run" puts that in stdout.txt.
  // Throws Interrupted.
  [[nodiscard]] Attempt run(const Test& test, const std::string& name, Words options) const;
};

}  // namespace presil::regress
