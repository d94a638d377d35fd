#pragma once

#include "testbench/board/run_case.h"

namespace presil::test {

inline std::string soc_board() { return source("testbench/board/soc/designs/board.toml"); }

// The tests share their built designs, so whether this run built one is left out of its output.
inline Run run_on_soc(const Words& program, const Words& options = {},
                      const std::string& board = soc_board()) {
  setenv("XDG_CACHE_HOME", built("cache").c_str(), 1);
  Run result = run(Words{"--board", board} + options, program);
  result.err = std::regex_replace(result.err, std::regex("presil: building \\w+\n"), "");
  return result;
}

inline Run run_soc_case(const Words& name_and_arguments, const Words& options = {}) {
  return run_on_soc(Words{built("tests/soc_cases")} + name_and_arguments, options);
}

}  // namespace presil::test
