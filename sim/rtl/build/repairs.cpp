#include "sim/rtl/build/repairs.h"

#include <fmt/core.h>

#include <algorithm>
#include <regex>
#include <sstream>

#include "util/os/files.h"

namespace presil::rtl {
namespace {

namespace fs = std::filesystem;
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

}  // namespace

bool Repairs::repair(const std::string& output) {
  std::vector<Refusal> refusals = refusals_in(names_.restored(output, false));
  // A repair moves what follows it in its line, and each instance of a module has its own error.
  std::set<std::pair<fs::path, std::size_t>> repaired;
  for (const Refusal& refusal : refusals) {
    const std::pair place(refusal.file, refusal.line);
    if (repaired.contains(place) || !fs::is_regular_file(refusal.file)) continue;
    if (allow_zero_times(refusal) || allow_newer_lint_code(refusal) || add_primitives(refusal)) {
repaired.insert(place);}
  }
  if (!repaired.empty()) return true;
  // After an error of syntax, later errors mean little.
  if (!refusals.empty() && read_as_verilog(refusals[0])) return true;
  return leave_out_translate_off();
}

// In Verilog-2001, {0{bits}} is a zero. SystemVerilog allows it only beside other bits. Any other
// count keeps its meaning, as it may have one in another instance.
bool Repairs::allow_zero_times(const Refusal& refusal) {
  if (!refusal.says("Replication value of 0 is only legal")) return false;
  std::string text = names_.text_of(refusal.file);
  const std::string code = without_comments(text);
  const std::size_t inner = brace_of(refusal, code);
  const std::size_t outer = inner != nowhere ? enclosing_brace(code, inner, -1) : nowhere;
  const std::size_t end = inner != nowhere ? enclosing_brace(code, inner, 1) : nowhere;
  if (outer == nowhere || end == nowhere) return false;
  std::string count = code.substr(outer + 1, inner - outer - 1);
  constexpr std::string_view at_least_once = ") == 0 ? 1 : (";
  if (count.find(at_least_once) != nowhere) return false;
  std::ranges::replace(count, '\n', ' ');
  text.insert(end + 1, "}");
  text.insert(inner, fmt::format("){{({}) == 0 ? 1'b0 : ", count));
  text.insert(outer + 1, fmt::format("({}{}", count, at_least_once));
  names_.replace(refusal.file, text);
  return true;
}

// Verilator reads a .v file as SystemVerilog, which many are. Others have names such as `bit`,
// `byte` or `do`, which SystemVerilog has reserved since.
bool Repairs::read_as_verilog(const Refusal& refusal) {
  const bool may_be_keyword = refusal.says("syntax error") || refusal.says("reserved word") ||
                              refusal.says("is a SystemVerilog keyword");
  if (!may_be_keyword || refusal.file.extension() != ".v") return false;
  constexpr std::string_view begin = "`begin_keywords \"1364-2005\" ";
  constexpr std::string_view end = "\n`end_keywords\n";
  std::string text = names_.text_of(refusal.file);
  if (read_as_verilog_.insert(refusal.file).second) {
    names_.replace(refusal.file, fmt::format("{}{}{}", begin, text, end));
    return true;
  }
  if (!text.starts_with(begin)) return false;
  // That was not the cause, so the user is to see the first error.
  names_.replace(refusal.file, text.substr(begin.size(), text.size() - begin.size() - end.size()));
  return true;
}

// As in `lint_off WIDTHEXPAND`, which a later Verilator brought.
bool Repairs::allow_newer_lint_code(const Refusal& refusal) {
  static const std::regex unknown(R"(Unknown verilator lint message code: '(\w+)')");
  std::smatch code;
  return std::regex_search(refusal.message, code, unknown) &&
         add_argument("-Wfuture-" + code.str(1));
}

// Only now, so that the user's own models of these come first.
bool Repairs::add_primitives(const Refusal& refusal) {
  return refusal.is_for_a_missing_module() &&
         add_argument("-I" + names_.plain(install_root() / "share/presil/primitives").string());
}

bool Repairs::add_argument(const std::string& argument) {
  if (std::ranges::count(arguments_, argument) != 0) return false;
  arguments_.push_back(argument);
  return true;
}

bool Repairs::leave_out_translate_off() {
  bool any = false;
  for (const fs::path& source : sources_) {
    const std::string text = names_.text_of(source);
    if (text.find("translate_off") == nowhere) continue;
    const std::string kept = without_translate_off(text);
    if (kept.size() >= text.size()) continue;
    names_.replace(source, kept);
    any = true;
  }
  if (!any) return false;
  notes_ =
      "presil: note: Verilator refused the code between translate_off and translate_on, so that is "
      "left out\n";
  read_as_verilog_.clear();  // the error may have been in that code
  return true;
}

}  // namespace presil::rtl
