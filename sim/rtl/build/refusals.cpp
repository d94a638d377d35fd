#include "sim/rtl/build/refusals.h"

#include <fmt/core.h>

#include <algorithm>
#include <regex>
#include <set>
#include <sstream>

namespace presil::rtl {
namespace {

// Verilator's output without its warnings, among which the errors would be lost.
std::string errors_in(const std::string& output) {
  std::string errors;
  bool is_warning = false;
  bool has_cause = false;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('%')) is_warning = line.starts_with("%Warning");
    has_cause |= line.starts_with("%Error") && !line.starts_with("%Error: Exiting");
    if (!is_warning) errors += line + "\n";
  }
  return has_cause ? errors : output;
}

// A line for each. Verilator has an error for each instance, and lists every path that it tried.
std::string missing_modules_in(const std::string& output) {
  std::string lines;
  std::set<std::string> seen;
  for (const Refusal& refusal : refusals_in(output)) {
    if (!refusal.is_for_a_missing_module()) continue;
    const std::string name = refusal.message.substr(refusal.message.rfind(' ') + 1);
    if (!seen.insert(name).second) continue;
    lines += fmt::format("\n  {}, at {}:{}", name, refusal.file.string(), refusal.line);
  }
  return lines;
}

}  // namespace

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

std::string explained(const std::string& output) {
  if (const std::string missing = missing_modules_in(output); !missing.empty()) {
    return "Verilator refused the design, since no source has these modules; if one is VHDL or a "
           "vendor's IP, add a Verilog model of it:" +
           missing;
  }
  const bool has_several_tops = output.find("MULTITOP") != std::string::npos;
  return fmt::format("Verilator refused the design{}:\n{}",
                     has_several_tops ? "; name the top module with --top" : "", errors_in(output));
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
