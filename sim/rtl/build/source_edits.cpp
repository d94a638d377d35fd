#include "sim/rtl/build/source_edits.h"

#include <fmt/core.h>

#include <algorithm>
#include <regex>
#include <sstream>

namespace presil::rtl {
namespace {

constexpr std::size_t nowhere = std::string::npos;

// The brace in `code` that Verilator points at. Macros move a column, so braces are counted.
std::size_t brace_of(const Refusal& refusal, const std::string& code) {
  const std::size_t start = start_of_line(code, refusal.line);
  const std::string line = code.substr(start, code.find('\n', start) - start);
  const std::string shown = without_comments(refusal.shown);
  if (shown.empty()) return code.find('{', start + refusal.column);  // a very long line
  if (std::ranges::count(line, '{') != std::ranges::count(shown, '{')) return nowhere;
  std::size_t brace = code.find('{', start);
  for (auto earlier = std::ranges::count(shown.substr(0, refusal.column), '{'); earlier > 0;
       --earlier) {
    brace = code.find('{', brace + 1);
  }
  return brace;
}

// From within a pair of braces, the one that closes it if `step` is 1, or opens it if that is -1.
std::size_t enclosing_brace(const std::string& code, std::size_t from, int step) {
  int depth = 1;
  for (std::size_t at = from; at > 0 && at + 1 < code.size();) {
    at += step;
    if (code[at] == '{') depth += step;
    if (code[at] == '}') depth -= step;
    if (depth == 0) return at;
  }
  return nowhere;
}

// Would one more bit between these braces move other bits?
bool has_neighbours(const std::string& code, std::size_t open, std::size_t close) {
  const std::size_t outer = enclosing_brace(code, open, -1);
  if (outer == nowhere) return false;
  constexpr const char* spaces = " \t\r\n";
  const std::size_t next = code.find_first_not_of(spaces, close + 1);
  const bool is_alone =
      code.find_first_not_of(spaces, outer + 1) == open && next != nowhere && code[next] == '}';
  return !is_alone || has_neighbours(code, outer, next);
}

// Past the statement that begins there, with its blocks and its `else`.
std::size_t end_of_statement(const std::string& code, std::size_t start) {
  static const std::regex token(R"re("[^"\n]*"|\bbegin\b|(;|\bend\b)(\s*else\b)?)re");
  const std::string rest = code.substr(start);
  int depth = 0;
  for (std::sregex_iterator it(rest.begin(), rest.end(), token), end; it != end; ++it) {
    if (it->str() == "begin") ++depth;
    if (it->str(1) == "end") --depth;
    const bool ends = (*it)[1].matched && !(*it)[2].matched;
    if (ends && depth == 0) return start + it->position() + it->length();
  }
  return nowhere;
}

}  // namespace

std::optional<std::string> with_zero_times_allowed(std::string text, const Refusal& refusal) {
  const std::string code = without_comments(text);
  const std::size_t inner = brace_of(refusal, code);
  if (inner == nowhere) return std::nullopt;
  const std::size_t open = enclosing_brace(code, inner, -1);
  const std::size_t inner_close = enclosing_brace(code, inner, 1);
  if (open == nowhere || inner_close == nowhere) return std::nullopt;
  if (has_neighbours(code, open, code.find('}', inner_close + 1))) return std::nullopt;
  std::string count = code.substr(open + 1, inner - open - 1);
  constexpr std::string_view at_least_once = ") == 0 ? 1 : (";
  if (count.find(at_least_once) != nowhere) return std::nullopt;
  std::ranges::replace(count, '\n', ' ');
  // {N{bits}} becomes {(N) == 0 ? 1 : (N){(N) == 0 ? 1'b0 : {bits}}}.
  text.insert(inner_close + 1, "}");
  text.insert(inner, fmt::format("){{({}) == 0 ? 1'b0 : ", count));
  text.insert(open + 1, fmt::format("({}{}", count, at_least_once));
  return text;
}

std::optional<std::string> without_assertion_at(std::string text, std::size_t line) {
  static const std::regex opening(
      R"((?:\w+\s*:\s*)?\b(?:assert|assume|cover)\s+property\b|\b(property|sequence)\s+\w+\s*[;(])");
  if (text.find("property") == nowhere && text.find("sequence") == nowhere) return std::nullopt;
  const std::string code = without_comments(text);
  const std::string so_far = code.substr(0, start_of_line(code, line + 1));
  for (std::sregex_iterator it(so_far.begin(), so_far.end(), opening), last; it != last; ++it) {
    const std::size_t start = it->position();
    std::size_t end = nowhere;
    if (!(*it)[1].matched) {
      end = end_of_statement(code, start);
    } else if (std::smatch closing;
               std::regex_search(code.begin() + it->position(), code.end(), closing,
                                 std::regex("\\bend" + it->str(1) + R"(\b(\s*:\s*\w+)?)"))) {
      end = start + closing.position() + closing.length();
    }
    if (end == nowhere || end <= start_of_line(code, line)) continue;
    for (std::size_t i = start; i < end; ++i) {
      if (text[i] != '\n') text[i] = ' ';
    }
    text[start] = ';';  // it may have been all that an `if` had
    return text;
  }
  return std::nullopt;
}

std::string without_translate_off(const std::string& text) {
  static const std::regex mark(R"((//|/\*)\s*(synthesis|synopsys|pragma)\s+translate_(on|off))");
  std::string kept;
  bool is_off = false;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line); kept += '\n') {
    std::smatch found;
    if (line.find("translate_o") != nowhere && std::regex_search(line, found, mark)) {
      is_off = found[3] == "off";
    } else if (!is_off) {
      kept += line;
    }
  }
  return kept;
}

}  // namespace presil::rtl
