#include "sim/rtl/build/refusals.h"

#include <algorithm>
#include <regex>
#include <sstream>

namespace presil::rtl {

std::vector<Refusal> refusals_in(const std::string& output) {
  static const std::regex heading(R"(%Error[-A-Z0-9]*: (.+?):(\d+):(\d+): (.*))");
  static const std::regex excerpt(R"( *\d+ \| (.*))");
  std::vector<Refusal> refusals;
  bool awaits_excerpt = false;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    std::smatch found;
    if (line.starts_with('%')) {
      awaits_excerpt = std::regex_match(line, found, heading);
      if (!awaits_excerpt) continue;
      refusals.push_back({.file = found.str(1),
                          .line = std::stoul(found[2]),
                          .message = found[4],
                          .column = std::stoul(found[3]) - 1});
    } else if (awaits_excerpt && std::regex_match(line, found, excerpt)) {
      refusals.back().shown = found[1];
      awaits_excerpt = false;
    }
  }
  return refusals;
}

std::string advice_on(const std::string& output) {
  if (output.find("Cannot find file containing module") != std::string::npos) {
    return "; a module is missing, and if that is VHDL or a vendor's IP, add a Verilog model of it";
  }
  return output.find("MULTITOP") != std::string::npos ? "; name the top module with --top" : "";
}

std::size_t start_of_line(const std::string& text, std::size_t line) {
  std::size_t start = 0;
  for (; line > 1; --line) {
    const std::size_t end = text.find('\n', start);
    if (end == std::string::npos) return text.size();
    start = end + 1;
  }
  return start;
}

std::string without_comments(std::string text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    std::size_t end = at;
    if (text[at] == '"') at = std::min(text.find_first_of("\"\n", at + 1), text.size());
    if (text.compare(end, 2, "//") == 0) {
      end = std::min(text.find('\n', at), text.size());
    } else if (text.compare(end, 2, "/*") == 0) {
      end = std::min(text.find("*/", at + 2), text.size() - 2) + 2;
    }
    for (std::size_t i = at; i < end; ++i) {
      if (text[i] != '\n') text[i] = ' ';
    }
  }
  return text;
}

}  // namespace presil::rtl
