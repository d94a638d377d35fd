#include "sim/mutate/outcome.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <filesystem>
#include <map>

#include "sim/mutate/explanations.h"
#include "util/os/error.h"
#include "util/os/files.h"
#include "util/os/json_text.h"
#include "util/os/units.h"

namespace presil::mutate {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;

constexpr std::array fate_names{"caught", "survived", "equivalent", "not_elaborated",
                                "not_planted"};

// From the current folder, if it lies in that.
std::string short_path(const std::string& file) {
  const fs::path relative = fs::path(file).lexically_relative(fs::current_path());
  return relative.empty() || *relative.begin() == ".." ? file : relative.string();
}

std::string survivors_of(const Outcome& outcome) {
  std::string text;
  for (const Verdict& verdict : outcome.verdicts) {
    if (verdict.fate != Fate::survived) continue;
    text += description_of(verdict.mutant);
    if (verdict.tests_run == 0) text += "    no test reaches it\n";
  }
  if (text.empty() || outcome.repeat_command.empty()) return "";
  return fmt::format("\nThese survived:\n{}\nrepeat one: {}\n", text, outcome.repeat_command);
}

// "a.sv (3), b.sv (1)"
std::string files_with(const Outcome& outcome, Fate fate) {
  std::map<std::string, std::size_t> counts;
  for (const Verdict& verdict : outcome.verdicts) {
    if (verdict.fate == fate) ++counts[fs::path(verdict.mutant.file).filename()];
  }
  constexpr std::size_t max_listed = 8;
  std::vector<std::string> files;
  for (const auto& [file, count] : counts) {
    if (files.size() < max_listed) files.push_back(fmt::format("{} ({})", file, count));
  }
  if (counts.size() > max_listed)
    files.push_back(fmt::format("{} more", counts.size() - max_listed));
  return fmt::to_string(fmt::join(files, ", "));
}

json::object json_of(const Verdict& verdict) {
  const Mutant& mutant = verdict.mutant;
  json::object object{{"id", mutant.id},
                      {"fate", fate_names.at(static_cast<std::size_t>(verdict.fate))},
                      {"file", valid_utf8(mutant.file)},
                      {"line", mutant.line},
                      {"kind", mutant.kind},
                      {"original", valid_utf8(mutant.original)},
                      {"changed", valid_utf8(mutant.changed)},
                      {"entry", valid_utf8(entry_of(mutant))},
                      {"tests_run", verdict.tests_run}};
  if (verdict.fate == Fate::caught) {
    object["test"] = valid_utf8(verdict.test);
    object["cause"] = valid_utf8(verdict.cause);
  }
  if (!verdict.message.empty()) object["message"] = valid_utf8(verdict.message);
  return object;
}

}  // namespace

std::size_t Outcome::count(Fate fate) const {
  return std::ranges::count(verdicts, fate, &Verdict::fate);
}

std::size_t Outcome::tried() const {
  return count(Fate::caught) + count(Fate::survived) + count(Fate::equivalent);
}

std::string description_of(const Mutant& mutant) {
  return fmt::format("{}:{}: {} {}\n  - {}\n  + {}\n", short_path(mutant.file), mutant.line,
                     mutant.id, mutant.kind, mutant.original, mutant.changed);
}

std::string summary_of(const Outcome& outcome) {
  std::string text = survivors_of(outcome);
  for (const std::string& note : outcome.notes) text += "note: " + note + "\n";
  const auto left_out = [&](Fate fate, const char* why) {
    if (outcome.count(fate) == 0) return;
    text += fmt::format("left out: {} {}: {}\n", counted(outcome.count(fate), "mutant"), why,
                        files_with(outcome, fate));
  };
  left_out(Fate::not_elaborated, "in code that the suite's boards do not elaborate");
  left_out(Fate::not_planted, "that presil could not plant");
  return text + fmt::format("{}: {} of {} tried{}: {} caught, {} equivalent, {} survived\n",
                            outcome.suite, outcome.tried(), counted(outcome.possible, "mutant"),
                            outcome.is_whole ? "" : " before the interruption",
                            outcome.count(Fate::caught), outcome.count(Fate::equivalent),
                            outcome.count(Fate::survived));
}

std::string json_of(const Outcome& outcome) {
  json::object report{{"format", 1},
                      {"suite", valid_utf8(outcome.suite)},
                      {"interrupted", !outcome.is_whole},
                      {"seconds", outcome.seconds},
                      {"possible", outcome.possible}};
  for (std::size_t i = 0; i < fate_names.size(); ++i)
    report[fate_names.at(i)] = outcome.count(static_cast<Fate>(i));
  json::array& mutants = report["mutants"].emplace_array();
  for (const Verdict& verdict : outcome.verdicts) mutants.push_back(json_of(verdict));
  return json::serialize(report) + "\n";
}

std::set<std::string> survivors_in(const std::string& path) {
  const std::string text = read_file(path);
  std::set<std::string> ids;
  try {
    const json::value report = json::parse(text);
    for (const json::value& mutant : report.at("mutants").as_array()) {
      if (mutant.at("fate") == "survived") ids.emplace(mutant.at("id").as_string());
    }
  } catch (const std::exception&) {
    throw Error("{} is not a report of `presil mutate`", path);
  }
  if (ids.empty()) throw Error("{} has no survivor to try again", path);
  return ids;
}

}  // namespace presil::mutate
