#include "sim/rtl/build/repairs.h"

#include <fmt/core.h>

#include <algorithm>
#include <regex>
#include <sstream>

#include "sim/rtl/build/needed_files.h"
#include "sim/rtl/build/source_edits.h"
#include "util/os/files.h"

namespace presil::rtl {
namespace {

namespace fs = std::filesystem;
constexpr std::size_t nowhere = std::string::npos;

}  // namespace

std::vector<std::string> Repairs::arguments() {
  std::vector<std::string> all = names_.arguments(sources_, request_.include_folders);
  all.insert(all.end(), added_.begin(), added_.end());
  if (unroll_count_ != verilators_unroll_count) {
    all.insert(all.end(),
               {"--unroll-count", std::to_string(unroll_count_), "--unroll-stmts", "10000000"});
  }
  return all;
}

bool Repairs::repair(const std::string& output) {
  std::vector<Refusal> refusals = refusals_in(names_.restored(output, false));
  std::erase_if(refusals, [](const Refusal& it) { return !fs::is_regular_file(it.file); });
  // A repair moves what follows it in its line, and each instance of a module has its own error.
  std::set<std::pair<fs::path, std::size_t>> repaired;
  for (const Refusal& refusal : refusals) {
    const std::pair place(refusal.file, refusal.line);
    if (repaired.contains(place)) continue;
    if (allow_zero_times(refusal) || allow_newer_lint_code(refusal) ||
        allow_any_enum_value(refusal) || add_primitives(refusal) || find_include(refusal)) {
      repaired.insert(place);
    }
  }
  if (!repaired.empty()) return true;
  if (refusals.empty()) return false;
  // Later errors may follow from the first.
  const Refusal& first = refusals[0];
  return declare_earlier(first) || leave_out_included_file(first) ||
         leave_out_unneeded_files(first) || unroll_further(first) || leave_out_assertion(first) ||
         read_as_verilog(first) || define_synthesis(first) || leave_out_translate_off(first);
}

bool Repairs::allow_zero_times(const Refusal& refusal) {
  if (!refusal.says("Replication value of 0 is only legal")) return false;
  const auto edited = with_zero_times_allowed(names_.text_of(refusal.file), refusal);
  if (edited) names_.replace(refusal.file, *edited);
  return edited.has_value();
}

bool Repairs::allow_any_enum_value(const Refusal& refusal) {
  return refusal.says("Implicit conversion to enum") && add_argument("-Wno-ENUMVALUE");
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
  if (std::ranges::count(added_, argument) != 0) return false;
  added_.push_back(argument);
  return true;
}

// A project in an FPGA tool finds a header wherever it is.
bool Repairs::find_include(const Refusal& refusal) {
  constexpr std::string_view words = "Cannot find include file: ";
  if (!refusal.message.starts_with(words)) return false;
  const std::string tail = "/" + refusal.message.substr(words.size());
  std::vector<fs::path> files = headers_in(request_.sources);
  std::erase_if(files, [&](const fs::path& file) { return !file.string().ends_with(tail); });
  if (files.size() != 1) return false;
  const std::string path = files[0];
  return add_argument("-I" + names_.plain(path.substr(0, path.size() - tail.size())).string());
}

// It also orders the files, and has headers that every file sees.
bool Repairs::declare_earlier(const Refusal& refusal) {
  static const std::regex unknown(R"((Define or directive not defined: '`|Package/class ')(\w+)')");
  std::smatch found;
  if (!std::regex_search(refusal.message, found, unknown)) return false;
  const std::string name = found[2];
  const std::regex declaration("(`define|package)\\s+" + name + "\\b");
  std::set<fs::path> files(sources_.begin(), sources_.end());
  std::ranges::copy(headers_in(request_.sources), std::inserter(files, files.end()));
  std::erase_if(files, [&](const fs::path& file) {
    const std::string text = read_file(file);
    return text.find(name) == nowhere || !std::regex_search(without_comments(text), declaration);
  });
  if (files.size() != 1) return false;
  const fs::path& declaring = *files.begin();
  if (declaring == refusal.file || !moved_.emplace(declaring, refusal.file).second) return false;
  std::erase(sources_, declaring);
  const auto user = std::ranges::find(sources_, refusal.file);
  sources_.insert(user != sources_.end() ? user : sources_.begin(), declaring);
  return true;
}

// A file that another includes may be only a piece of a module, whatever its name ends with.
bool Repairs::leave_out_included_file(const Refusal& refusal) {
  const std::string name = refusal.file.filename().string() + '"';
  const auto includes_it = [&](const fs::path& source) {
    std::istringstream lines(without_comments(read_file(source)));
    for (std::string line; std::getline(lines, line);) {
      const bool names_it = line.find('"' + name) != nowhere || line.find('/' + name) != nowhere;
      if (names_it && line.find("`include") != nowhere) return true;
    }
    return false;
  };
  if (std::ranges::count(sources_, refusal.file) == 0) return false;
  // A testbench that has been left out may be the one.
  std::vector<fs::path> files = files_in(request_.sources, {".v", ".sv"});
  files.insert(files.end(), sources_.begin(), sources_.end());
  if (std::ranges::none_of(files, includes_it)) return false;
  std::erase(sources_, refusal.file);
  return true;
}

// A library's folder often has test code that Verilator cannot read.
bool Repairs::leave_out_unneeded_files(const Refusal& refusal) {
  const auto is_list = [](const fs::path& source) { return source.extension() == ".f"; };
  if (request_.top.empty() || std::ranges::any_of(sources_, is_list)) return false;
  if (std::ranges::count(sources_, refusal.file) == 0) return false;
  std::vector<fs::path> needed =
      files_needed_by(request_.top, sources_, headers_in(request_.sources));
  if (needed.empty() || std::ranges::count(needed, refusal.file) != 0) return false;
  sources_ = std::move(needed);
  return true;
}

// Verilator must unroll a loop that assigns to an array with <=, as one that resets a memory does.
// Each step unrolls other loops too, which then take longer to compile.
bool Repairs::unroll_further(const Refusal& refusal) {
  constexpr unsigned max_count = 65536;
  const bool is_too_long = refusal.says("Delayed assignment to array inside for loops") ||
                           refusal.says("Loop unrolling took too long");
  if (!is_too_long || unroll_count_ == max_count) return false;
  unroll_count_ *= 4;
  return true;
}

bool Repairs::leave_out_assertion(const Refusal& refusal) {
  const auto edited = without_assertion_at(names_.text_of(refusal.file), refusal.line);
  if (!edited) return false;
  names_.replace(refusal.file, *edited);
  notes_ +=
      fmt::format("presil: note: Verilator refused the assertion at {}:{}, so that is left out\n",
                  refusal.file.string(), refusal.line);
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

bool Repairs::define_synthesis(const Refusal& refusal) {
  const std::string text = names_.text_of(refusal.file);
  const bool may_be_guarded = text.find("`ifndef SYNTHESIS") < start_of_line(text, refusal.line);
  if (!may_be_guarded || !add_argument("-DSYNTHESIS")) return false;
  notes_ +=
      "presil: note: Verilator refused code that is not for synthesis, so SYNTHESIS is defined\n";
  return true;
}

bool Repairs::leave_out_translate_off(const Refusal& refusal) {
  std::set<fs::path> files(sources_.begin(), sources_.end());
  files.insert(refusal.file);  // a list may name it, or it may be included
  bool any = false;
  for (const fs::path& source : files) {
    const std::string text = names_.text_of(source);
    if (text.find("translate_off") == nowhere) continue;
    const std::string kept = without_translate_off(text);
    if (kept.size() >= text.size()) continue;
    names_.replace(source, kept);
    any = true;
  }
  if (!any) return false;
  notes_ += fmt::format(
      "presil: note: Verilator refused {}:{}, so the code between translate_off and translate_on "
      "is "
      "left out\n",
      refusal.file.string(), refusal.line);
  read_as_verilog_.clear();  // the error may have been in that code
  return true;
}

}  // namespace presil::rtl
