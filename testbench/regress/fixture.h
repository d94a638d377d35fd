// presil's commands in a scratch folder.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>
#include <vector>

#include "testbench/support/run.h"

namespace presil::test {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

inline std::size_t count_of(std::string_view part, std::string_view text) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
  return count;
}

class InScratch : public testing::Test {
 protected:
  // `fault` is for the design of faulty_design.cmake.
  [[nodiscard]] Output in_scratch(const Words& command, int fault = 0) const {
    return capture({.argv = command,
                    .environment = {{"FAULT", std::to_string(fault)}, {"PRESIL_QUIET", "1"}},
                    .directory = scratch.path()});
  }
  [[nodiscard]] Output cli(const Words& arguments, int fault = 0) const {
    return in_scratch(Words{built("bin/presil")} + arguments, fault);
  }
  // It must end with status 0.
  Output must(const Words& arguments, int fault = 0) const {  // NOLINT(modernize-use-nodiscard)
    Output output = cli(arguments, fault);
    EXPECT_EQ(output.status, 0) << output;
    return output;
  }
  [[nodiscard]] std::string text_of(const std::string& name) const {
    return read_file(scratch.path(name));
  }
  [[nodiscard]] bool exists(const std::string& name) const {
    return std::filesystem::exists(scratch.path(name));
  }

  Scratch scratch;
  const std::string faulty = built("tests/rtl-faulty.so");
  const std::string sines = built("examples/sines-v2");
  const std::string driver = built("tests/driver_cases");
  const std::string kernels = built("tests/mlu/timing");
};

}  // namespace presil::test
