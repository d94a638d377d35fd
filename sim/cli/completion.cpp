#include "sim/cli/completion.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include <sstream>

#include "models/boards/catalog.h"
#include "util/os/process.h"

namespace presil::cli {
namespace {

Words values_of(const CLI::Option& option) {
  const bool is_board = option.check_name("--board") || option.check_name("board");
  return is_board ? builtin_boards() : members_of(option);
}

}  // namespace

// CLI11 has them only in the type's name: "TEXT:{on,off}".
Words members_of(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  const std::size_t first = type.find('{');
  if (first == std::string::npos) return {};
  std::istringstream list(type.substr(first + 1, type.find('}') - first - 1));
  Words members;
  for (std::string member; std::getline(list, member, ',');) members.push_back(member);
  return members;
}

Words option_names(const CLI::App& app) {
  Words names;
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_group().empty()) continue;
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  return names;
}

void offer(const Words& candidates, const std::string& typed) {
  for (const std::string& candidate : candidates) {
    if (candidate.starts_with(typed)) fmt::print("{}\n", candidate);
  }
}

void complete(const CLI::App& app, Words words) {
  if (words.empty() || words.back() == "=") words.emplace_back();
  std::erase(words, "=");
  const std::string typed = words.back();
  words.pop_back();
  Words candidates;
  for (const CLI::App* part : app.get_subcommands({})) {
    if (!words.empty() && part->check_name(words[0])) {
      words.push_back(typed);
      return complete(*part, {words.begin() + 1, words.end()});
    }
    candidates.push_back(part->get_name());
  }
  for (const CLI::Option* option : app.get_options()) {
    const bool follows = !words.empty() && words.back().starts_with('-') &&
                         option->check_name(words.back()) && option->get_items_expected_max() > 0;
    if (follows) return offer(values_of(*option), typed);
    if (option->get_positional()) candidates = candidates + values_of(*option);
  }
  offer(typed.starts_with('-') ? option_names(app) : candidates, typed);
}

}  // namespace presil::cli
