// Running the programs of programs/, and building others as a user does.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "testbench/support/run.h"

namespace presil::test {

inline Run scenario(const std::string& program, const std::string& name,
                    const std::vector<std::string>& options = {}) {
  return run(options, {built("tests/mlu/" + program), name});
}

// A copy of mlu370's board file with some values changed.
inline std::string changed_board(const Scratch& scratch,
                                 const std::map<std::string, std::string>& values) {
  std::string text = read_file(built("share/presil/boards/mlu370.toml"));
  for (const auto& [key, value] : values) {
    const std::size_t begin = text.find(" = ", text.find("\n" + key + " = ")) + 3;
    text.replace(begin, text.find('\n', begin) - begin, value);
  }
  return scratch.write("board.toml", text);
}

// The line of a program on which a comment has that word.
inline std::uint64_t line_marked(const std::string& program, const std::string& word) {
  std::istringstream text(read_file(source("testbench/mlu/programs/" + program + ".mlu")));
  std::uint64_t number = 1;
  for (std::string line; std::getline(text, line); ++number) {
    line += " ";
    if (line.find(" " + word + " ", line.find("  // ")) != std::string::npos) return number;
  }
  return 0;
}

}  // namespace presil::test
