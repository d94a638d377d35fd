#include "sim/rtl/build/sources.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <filesystem>
#include <regex>
#include <set>
#include <sstream>
#include <utility>

#include "util/os/error.h"
#include "util/os/files.h"

namespace presil::rtl {
namespace {

namespace fs = std::filesystem;

struct Source {
  fs::path path;
  std::string text;
  std::vector<std::string> packages;
  bool placed = false;
};

Source read_source(const fs::path& path) {
  Source source{path, read_file(path)};
  if (source.text.starts_with("\xFF\xFE") || source.text.starts_with("\xFE\xFF")) {
    throw Error("{} is UTF-16; save it as UTF-8", path.string());
  }
  std::istringstream lines(source.text.substr(source.text.starts_with("\xEF\xBB\xBF") ? 3 : 0));
  for (std::string line; std::getline(lines, line);) {
    std::string keyword, name;
    if (line.find("package") == std::string::npos) continue;
    std::istringstream(line) >> keyword >> name;
    if (keyword == "package") source.packages.push_back(name.substr(0, name.find(';')));
  }
  return source;
}

void place(Source& source, std::vector<Source>& all, std::vector<fs::path>& ordered) {
  if (std::exchange(source.placed, true)) return;
  for (Source& other : all) {
    for (const std::string& package : other.packages) {
      if (source.text.find(package + "::") != std::string::npos) place(other, all, ordered);
    }
  }
  ordered.push_back(source.path);
}

std::set<fs::path> sources_below(const fs::path& folder) {
  std::set<fs::path> found;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    const fs::path& path = entry.path();
    const bool hidden = path.filename().string().starts_with('.');
    if (!hidden && (path.extension() == ".sv" || path.extension() == ".v")) found.insert(path);
  }
  if (found.empty()) throw Error("the folder {} holds no .sv or .v file", folder.string());
  return found;
}

std::set<fs::path> listed_in(const fs::path& list) {
  std::set<fs::path> files;
  std::istringstream words(read_file(list));
  for (std::string word; words >> word;) files.insert(list.parent_path() / word);
  return files;
}

bool is_plain(const fs::path& path) {
  return path.string().find_first_of(" \t$\"\\") == std::string::npos;
}

}  // namespace

std::vector<fs::path> find_sources(const std::vector<std::string>& names, const char* wanted_list,
                                   const char* unwanted_list) {
  std::vector<Source> sources;
  std::set<fs::path> seen;
  const auto add = [&](const fs::path& path) {
    if (seen.insert(path).second) sources.push_back(read_source(path));
  };
  for (const std::string& name : names) {
    const fs::path path = fs::absolute(name).lexically_normal();
    if (fs::is_directory(path)) {
      std::set<fs::path> files = sources_below(path);
      if (wanted_list != nullptr && fs::exists(path / wanted_list) &&
          fs::exists(path / unwanted_list)) {
        const std::set<fs::path> wanted = listed_in(path / wanted_list);
        for (const fs::path& file : listed_in(path / unwanted_list)) {
          if (!wanted.contains(file)) files.erase(file);
        }
      }
      std::ranges::for_each(files, add);
    } else {
      add(path);
    }
  }
  std::vector<fs::path> ordered;
  for (Source& source : sources) place(source, sources, ordered);
  return ordered;
}

fs::path PlainNames::plain(const fs::path& path) {
  if (const auto known = links_.find(path); known != links_.end()) return known->second;
  if (is_plain(path)) return path;
  if (!fs::is_directory(path) && is_plain(path.filename())) {
    return plain(path.parent_path()) / path.filename();
  }
  const std::string name =
      fmt::format("link{}.{}", links_.size(), fs::is_directory(path) ? "d" : "sv");
  const auto [entry, is_new] = links_.emplace(path, folder_ / name);
  if (is_new) fs::create_symlink(path, entry->second);
  return entry->second;
}

std::vector<std::string> PlainNames::arguments(const std::vector<fs::path>& sources,
                                               const std::vector<std::string>& include_folders) {
  std::vector<std::string> made;
  std::set<fs::path> folders;
  const auto include = [&](const fs::path& folder) {
    if (!fs::is_directory(folder)) throw Error("there is no folder {}", folder.string());
    if (folders.insert(folder).second) made.push_back("-I" + plain(folder).string());
  };
  for (const std::string& folder : include_folders) include(fs::absolute(folder));
  for (const fs::path& source : sources) {
    include(source.parent_path());
    if (source.extension() == ".f") {
      made.insert(made.end(), {"-F", plain(source.parent_path()) / source.filename()});
    } else {
      made.push_back(plain(source));
    }
  }
  return made;
}

bool PlainNames::leave_out_translate_off(const std::vector<fs::path>& sources) {
  static const std::regex mark(R"((//|/\*)\s*(synthesis|synopsys|pragma)\s+translate_(on|off))");
  bool any = false;
  for (const fs::path& source : sources) {
    const std::string text = read_file(source);
    if (text.find("translate_off") == std::string::npos) continue;
    std::string kept;
    bool is_off = false;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line); kept += '\n') {
      std::smatch found;
      if (std::regex_search(line, found, mark)) {
        is_off = found[3] == "off";
      } else if (!is_off) {
        kept += line;
      }
    }
    const fs::path copy = folder_ / fmt::format("copy{}.{}", std::hash<std::string>()(source),
                                                source.extension() == ".v" ? "v" : "sv");
    write_file(copy, kept);
    links_[source] = copy;
    any = true;
  }
  return any;
}

std::string PlainNames::restored(std::string text, bool is_code) const {
  for (const auto& [path, link] : links_) {
    std::string real = path;
    if (is_code) {
      boost::replace_all(real, "\\", "\\\\");
      boost::replace_all(real, "\"", "\\\"");
    }
    boost::replace_all(text, link.string(), real);
  }
  return text;
}

}  // namespace presil::rtl
