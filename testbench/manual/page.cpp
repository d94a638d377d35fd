#include "testbench/manual/page.h"

#include <fnmatch.h>

#include <regex>
#include <sstream>
#include <utility>

namespace presil::test {
namespace {

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace

std::string Block::file() const {
  std::smatch name;
  const std::string first = text.substr(0, text.find('\n'));
  return std::regex_match(first, name, std::regex(R"((?:#|//) ([\w/-]+\.\w+))")) ? name.str(1) : "";
}

std::vector<Step> Block::steps() const {
  std::vector<Step> steps;
  bool goes_on = false;
  bool has_input = false;
  for (const std::string& line : lines_of(text)) {
    if (goes_on) {
      steps.back().command += "\n" + line;
    } else if (language == "sh" || line.starts_with("$ ")) {
      steps.push_back({line.substr(language == "sh" ? 0 : 2)});
      has_input = false;
    } else if (line.starts_with("(gdb) ")) {
      std::string& command = steps.back().command;
      if (!std::exchange(has_input, true)) command += " <<'END'\nEND";
      command.insert(command.size() - 3, line.substr(6) + "\n");
      steps.back().shown += "...";
    } else {
      steps.back().shown += line + (has_input ? "\n..." : "\n");
    }
    goes_on = line.ends_with('\\');
  }
  return steps;
}

std::string Block::without(char mark) const {
  std::string kept;
  for (const std::string& line : lines_of(text)) {
    if (line.empty() || line[0] != mark) kept += line.substr(line.empty() ? 0 : 1) + "\n";
  }
  return kept;
}

std::vector<Block> blocks_of(const std::string& page) {
  std::vector<Block> blocks;
  std::string lead;
  bool inside = false;
  for (const std::string& line : lines_of(page)) {
    if (line.starts_with("```")) {
      inside = !inside;
      if (inside) blocks.push_back({line.substr(3), std::exchange(lead, "")});
    } else if (inside) {
      blocks.back().text += line + "\n";
    } else if (!line.empty()) {
      lead = line;
    }
  }
  return blocks;
}

bool matches(const std::string& shown, const std::string& printed) {
  std::string pattern = std::regex_replace(shown, std::regex(R"([*?[\\])"), R"(\$&)");
  pattern = std::regex_replace(pattern, std::regex(R"(\.\.\.)"), "*");
  return fnmatch(pattern.c_str(), printed.c_str(), 0) == 0;
}

}  // namespace presil::test
