#include "sim/mutate/explanations.h"

#include <fmt/core.h>

#include <filesystem>
#include <regex>

#include "util/os/files.h"
#include "util/toml/toml_table.h"

namespace presil::mutate {
namespace {

void read_table(TomlTable& table, Explanations& all) {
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
    all[id.str()] = {why, entry, table.where()};
  }
}

}  // namespace

Explanations read_explanations(const std::vector<std::string>& files) {
  Explanations all;
  for (const std::string& path : files) {
    TomlTable file(path, read_file(path));
    std::vector<TomlTable> tables = file.tables("equivalent");
    file.finish();
    for (TomlTable& table : tables) read_table(table, all);
  }
  return all;
}

std::string entry_of(const Mutant& mutant) {
  return fmt::format("{} {}: {} => {}", mutant.id,
                     std::filesystem::path(mutant.file).filename().string(), mutant.before,
                     mutant.after);
}

}  // namespace presil::mutate
