// presil as a user has it: installed, then moved to a folder whose name has a space.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "testbench/support/run.h"

namespace presil::test {

class Installation : public testing::Test {
 protected:
  void SetUp() override;

  // Runs the commands in one bash, in a copy of the examples, with presil on the PATH. Gives each
  // one's status, and in `out` all that it printed.
  [[nodiscard]] std::vector<Output> shell(const std::vector<std::string>& commands) const;
  [[nodiscard]] Output sh(const std::string& command) const { return shell({command}).at(0); }
  // It must end with status 0.
  std::string must(const std::string& command) const;  // NOLINT(modernize-use-nodiscard)
  void save(const std::string& name, const std::string& text) const;

  Scratch scratch;
  const std::string prefix = scratch.path("moved prefix");
  const std::string home = prefix + "/lib/presil";
};

}  // namespace presil::test
