#include "sim/mutate/explanations.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <regex>

#include "util/os/files.h"
#include "util/toml/toml_table.h"

namespace presil::mutate {
namespace {

void read_table(TomlTable& table, const std::set<std::string>& boards, Explanations& all) {
  bool holds = true;
  if (table.has("boards")) {
    const std::vector<std::string> names = table.texts("boards");
    holds = std::ranges::includes(std::set(names.begin(), names.end()), boards);
  }
  const std::string why = table.text("why");
  const std::vector<std::string> entries = table.texts("mutants");
  table.finish();
  if (why.find_first_not_of(" \t\r\n") == std::string::npos) table.reject("why", "cannot be empty");
  for (const std::string& entry : entries) {
    static const std::regex starts_with_id(R"(^[0-9a-f]{10}(?=$|\s))");
    std::smatch id;
    if (!std::regex_search(entry, id, starts_with_id)) {
      table.reject("mutants", fmt::format("has '{}', which does not start with a mutant's id of "
                                          "10 hexadecimal digits",
                                          entry));
    }
    if (holds) all[id.str()] = {why, entry, table.where()};
  }
}

}  // namespace

Explanations read_explanations(const std::vector<std::string>& files,
                               const std::set<std::string>& boards) {
  Explanations all;
  for (const std::string& path : files) {
    TomlTable file(path, read_file(path));
    std::vector<TomlTable> tables = file.tables("equivalent");
    file.finish();
    for (TomlTable& table : tables) read_table(table, boards, all);
  }
  return all;
}

void apply_explanation(const Explanations& explanations, Verdict& verdict,
                       std::vector<std::string>& notes) {
  const auto found = explanations.find(verdict.mutant.id);
  if (found == explanations.end()) return;
  if (verdict.fate == Fate::survived) {
    verdict.fate = Fate::equivalent;
    verdict.message = found->second.why;
  } else {
    notes.push_back(fmt::format("{} calls {} equivalent, but {} catches it: {}",
                                found->second.where, verdict.mutant.id, verdict.test,
                                verdict.cause));
  }
}

// An entry may be for another design, so only those that name a file of this one count.
void note_stale(const Explanations& explanations, const Designs& designs,
                std::vector<std::string>& notes) {
  std::set<std::string> ids;
  std::set<std::string> files;
  for (const Design& design : designs.all) {
    for (const Edit& edit : design.edits) {
      ids.insert(edit.mutant.id);
      files.insert(
          fmt::format(" {}: ", std::filesystem::path(edit.mutant.file).filename().string()));
    }
  }
  for (const auto& [id, explanation] : explanations) {
    const std::string words = explanation.entry.substr(id.size());
    const auto is_named = [&](const std::string& file) { return words.starts_with(file); };
    if (ids.contains(id) || std::ranges::none_of(files, is_named)) continue;
    notes.push_back(
        fmt::format("{} lists {}, whose line has changed or gone", explanation.where, id));
  }
}

std::string entry_of(const Mutant& mutant) {
  return fmt::format("{} {}: {} => {}", mutant.id,
                     std::filesystem::path(mutant.file).filename().string(), mutant.before,
                     mutant.after);
}

}  // namespace presil::mutate
