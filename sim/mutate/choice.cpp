#include "sim/mutate/choice.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "traces/events/hash.h"
#include "util/os/error.h"
#include "util/os/wildcards.h"

namespace presil::mutate {
namespace {

// By its path, or by any end of that; a folder stands for the files below it.
bool selects_file(std::string pattern, const std::string& file) {
  while (pattern.size() > 1 && pattern.ends_with('/')) pattern.pop_back();
  std::string whole = std::filesystem::absolute(pattern).lexically_normal();
  if (whole.ends_with('/')) whole.pop_back();
  return selects_path(whole, file, '/') || selects_path("*/" + pattern, file, '/');
}

std::set<std::string> files_for(const Designs& designs, const std::vector<std::string>& patterns) {
  std::set<std::string> all;
  for (const Design& design : designs.all) {
    for (const Edit& edit : design.edits) all.insert(edit.mutant.file);
  }
  if (all.empty()) throw Error("the design has no logic in which to plant a mutant");
  if (patterns.empty()) return all;
  std::set<std::string> chosen;
  for (const std::string& pattern : patterns) {
    const auto matches = [&](const auto& file) { return selects_file(pattern, file); };
    if (pattern.empty() || std::ranges::none_of(all, matches)) {
      throw Error("--file '{}' matches no file with logic in it, such as {}", pattern,
                  *all.begin());
    }
    std::ranges::copy_if(all, std::inserter(chosen, chosen.end()), matches);
  }
  return chosen;
}

}  // namespace

Choice choose(const Designs& designs, const std::vector<std::string>& file_patterns,
              const std::set<std::string>& ids, std::uint64_t seed) {
  const std::set<std::string> files = files_for(designs, file_patterns);
  std::map<std::string, const Mutant*> by_id;
  std::set<std::string> used;
  for (const Design& design : designs.all) {
    for (const Edit& edit : design.edits) {
      const Mutant& mutant = edit.mutant;
      if (!files.contains(mutant.file) || (!ids.empty() && !ids.contains(mutant.id))) continue;
      by_id.emplace(mutant.id, &mutant);
      if (edit.module.empty() || design.uses_module(edit.module)) used.insert(mutant.id);
    }
  }
  if (by_id.empty()) {
    throw Error("the design has no mutant {}; an edit of its line renames it", *ids.begin());
  }
  Choice choice;
  for (const auto& [name, mutant] : by_id)
    (used.contains(name) ? choice.mutants : choice.in_unused_modules).push_back(mutant);
  std::ranges::sort(choice.mutants, {}, [&](const Mutant* mutant) {
    return hash_bytes(mutant->id.data(), mutant->id.size(), seed);
  });
  return choice;
}

}  // namespace presil::mutate
