#include "sim/session/suppressions.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/trim.hpp>
#include <sstream>

#include "util/os/error.h"
#include "util/os/files.h"
#include "util/os/spelling.h"
#include "util/os/wildcards.h"

namespace presil {
namespace {

constexpr std::size_t limit_bytes = 1 << 20;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// A name matches in full, or without its namespaces, return type or folders.
bool names(const std::string& pattern, const Frame& frame) {
  const std::string source = fmt::format("{}:{}", frame.file, frame.line);
  return std::ranges::any_of(std::array{"", "*::", "* "},
                             [&](const char* prefix) {
                               return matches_wildcards(prefix + pattern, frame.function);
                             }) ||
         (!frame.file.empty() && matches_wildcards("*/" + pattern, "/" + source));
}

}  // namespace

void Suppressions::add_file(const std::string& path) {
  std::string text = read_file(path, limit_bytes);
  if (text.find('\0') != std::string::npos) throw Error("{} is not UTF-8 text", path);
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  std::vector<std::string> kinds(kind_names().begin(), kind_names().end());
  kinds.emplace_back("*");

  std::istringstream lines(text);
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    boost::trim(line);
    if (line.find('\r') != std::string::npos) {
      throw Error("{}:{}: lines must end in LF or CRLF, not CR alone", path, number);
    }
    line = boost::trim_copy(line.substr(0, line.find('#')));
    if (line.empty()) continue;
    const std::size_t colon = line.find(':');
    const std::string kind = boost::trim_copy(line.substr(0, colon));
    const std::string function =
        colon == std::string::npos ? "" : boost::trim_copy(line.substr(colon + 1));
    if (function.empty()) {
      throw Error("{}:{}: expected KIND:FUNCTION, as in leak:load_weights", path, number);
    }
    if (std::ranges::find(kinds, kind) == kinds.end()) {
      throw Error("{}:{}: there is no kind '{}'; {}", path, number, kind, suggest(kind, kinds));
    }
    const bool is_call = function.ends_with("()") && !function.ends_with("operator()");
    rules_.push_back({kind, function.substr(0, function.size() - (is_call ? 2 : 0)),
                      fmt::format("{}:{}", path, number)});
  }
}

bool Suppressions::match(const LocatedFinding& finding) {
  bool any = false;
  for (Rule& rule : rules_) {
    const auto named = [&](const Frame& frame) { return names(rule.function, frame); };
    if ((rule.kind == "*" || rule.kind == name_of(finding.kind)) &&
        (rule.function == "*" || std::ranges::any_of(finding.stack, named))) {
      any = rule.used = true;
    }
  }
  return any;
}

std::string Suppressions::unused(Kind kind) const {
  std::string notes;
  for (const Rule& rule : rules_) {
    if (rule.used || rule.kind != name_of(kind)) continue;
    notes += fmt::format("presil: note: {}: no {} finding has '{}' in its own stack\n", rule.place,
                         rule.kind, rule.function);
  }
  return notes;
}

}  // namespace presil
