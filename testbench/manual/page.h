// The code blocks of a page of the manual. docs/development.md says what each kind means.
#pragma once

#include <string>
#include <vector>

namespace presil::test {

struct Step {
  std::string command;
  std::string shown;  // what the page shows after it
};

struct Block {
  std::string language;
  std::string lead;  // the last line of text before it
  std::string text;

  // The name in its first line, if that is only a comment: "# nightly.toml".
  [[nodiscard]] std::string file() const;
  // Of a sh or console block. What is typed at "(gdb) " becomes the command's input.
  [[nodiscard]] std::vector<Step> steps() const;
  // Of a diff block: its lines without those of one side, and without the marks.
  [[nodiscard]] std::string without(char mark) const;
};

std::vector<Block> blocks_of(const std::string& page);

// "..." in `shown` stands for any text.
bool matches(const std::string& shown, const std::string& printed);

}  // namespace presil::test
