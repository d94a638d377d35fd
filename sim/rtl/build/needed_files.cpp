#include "sim/rtl/build/needed_files.h"

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "sim/rtl/build/refusals.h"
#include "util/os/files.h"

namespace presil::rtl {
namespace {

namespace fs = std::filesystem;

struct Names {
  std::set<std::string> declared;
  std::set<std::string> mentioned;
};

Names names_in(const fs::path& file) {
  std::string code = without_comments(read_file(file));
  std::ranges::replace_if(
      code, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, ' ');
  Names names;
  std::string previous;
  std::istringstream words(code);
  for (std::string word; words >> word;) {
    if (word == "automatic") continue;
    const bool is_new = previous == "module" || previous == "package" || previous == "interface";
    (is_new ? names.declared : names.mentioned).insert(word);
    previous = word;
  }
  return names;
}

}  // namespace

std::vector<fs::path> files_needed_by(const std::string& top, const std::vector<fs::path>& sources,
                                      const std::vector<fs::path>& headers) {
  std::set<std::string> wanted{top};
  for (const fs::path& header : headers) wanted.merge(names_in(header).mentioned);
  std::map<fs::path, Names> left_out;
  for (const fs::path& source : sources) left_out[source] = names_in(source);
  const auto is_needed = [&](const auto& entry) {
    const Names& names = entry.second;
    return names.declared.empty() || names.mentioned.contains("bind") ||
           std::ranges::any_of(names.declared, [&](auto& name) { return wanted.contains(name); });
  };
  for (;;) {
    const auto needed = std::ranges::find_if(left_out, is_needed);
    if (needed == left_out.end()) break;
    wanted.merge(needed->second.mentioned);
    left_out.erase(needed);
  }
  std::vector<fs::path> kept = sources;
  std::erase_if(kept, [&](const fs::path& source) { return left_out.contains(source); });
  return kept;
}

}  // namespace presil::rtl
