#include "sim/rtl/build/sources.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <filesystem>
#include <set>
#include <sstream>
#include <utility>

#include "sim/rtl/build/refusals.h"
#include "util/os/error.h"
#include "util/os/files.h"

namespace presil::rtl {
namespace {

namespace fs = std::filesystem;

struct Source {
  fs::path path;
  std::string text;
  std::vector<std::string> packages;
  bool was_named = false;  // and not just found in a folder
  bool placed = false;
};

std::string without_byte_order_mark(std::string text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  if (text.starts_with(mark)) text.erase(0, mark.size());
  return text;
}

Source read_source(const fs::path& path) {
  Source source{path, without_byte_order_mark(read_file(path))};
  if (source.text.starts_with("\xFF\xFE") || source.text.starts_with("\xFE\xFF")) {
    throw Error("{} is UTF-16; save it as UTF-8", path.string());
  }
  std::istringstream lines(source.text);
  for (std::string line; std::getline(lines, line);) {
    std::string keyword, name;
    if (line.find("package") == std::string::npos) continue;
    std::istringstream(line) >> keyword >> name;
    if (keyword == "package") source.packages.push_back(name.substr(0, name.find(';')));
  }
  return source;
}

// Does it hold one module, which has no ports and which no other file mentions? Such a module would
// be taken for the top, and often needs a commercial simulator.
bool is_testbench(const Source& source, const std::vector<Source>& all) {
  if (source.was_named || !source.packages.empty()) return false;
  constexpr std::size_t heading_bytes = 8192;
  std::istringstream code(without_comments(source.text.substr(0, heading_bytes)));
  std::string word;
  while (code >> word && word != "module") {
    if (word == "interface") return false;
  }
  std::string heading;
  std::getline(code, heading, ';');
  std::erase_if(heading, [](unsigned char letter) { return std::isspace(letter) != 0; });
  if (heading.ends_with("()")) heading.resize(heading.size() - 2);
  const bool is_only_a_name = std::ranges::all_of(
      heading, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; });
  if (heading.empty() || !is_only_a_name || code.eof()) return false;
  if (source.text.find("endmodule") != source.text.rfind("endmodule")) return false;
  return std::ranges::none_of(all, [&](const Source& other) {
    return &other != &source && other.text.find(heading + " ") != std::string::npos;
  });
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

std::set<fs::path> files_below(const fs::path& folder, const std::set<fs::path>& extensions) {
  std::set<fs::path> found;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    const fs::path& path = entry.path();
    const bool hidden = path.filename().string().starts_with('.');
    if (!hidden && extensions.contains(path.extension())) found.insert(path);
  }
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
      std::set<fs::path> files = files_below(path, {".sv", ".v"});
      if (files.empty()) throw Error("the folder {} holds no .sv or .v file", path.string());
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
      std::ranges::find(sources, path, &Source::path)->was_named = true;
    }
  }
  std::vector<fs::path> ordered;
  for (Source& source : sources) {
    if (wanted_list != nullptr || !is_testbench(source, sources)) place(source, sources, ordered);
  }
  return ordered;
}

std::vector<fs::path> files_in(const std::vector<std::string>& names,
                               const std::set<fs::path>& extensions) {
  std::set<fs::path> files;
  for (const std::string& name : names) {
    const fs::path path = fs::absolute(name).lexically_normal();
    if (fs::is_directory(path)) files.merge(files_below(path, extensions));
  }
  return {files.begin(), files.end()};
}

std::vector<fs::path> headers_in(const std::vector<std::string>& names) {
  return files_in(names, {".vh", ".svh", ".h"});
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
  for (const fs::path& file : replaced_) {
    if (std::ranges::count(sources, file) == 0) include(links_.at(file).parent_path());
  }
  for (const std::string& folder : include_folders) include(fs::absolute(folder));
  for (const fs::path& source : sources) {
    include(source.parent_path());
    if (source.extension() == ".f") {
      made.insert(made.end(),
                  {"-F", replaced_.empty() ? plain(source.parent_path()) / source.filename()
                                           : with_copies(source)});
    } else {
      made.push_back(plain(source));
    }
  }
  return made;
}

void PlainNames::replace(const fs::path& file, const std::string& text) {
  const fs::path folder = folder_ / fmt::format("copy{}", std::hash<std::string>()(file));
  fs::create_directory(folder);
  links_[file] = folder / (is_plain(file.filename()) ? file.filename() : "copy.sv");
  write_file(links_[file], text);
  replaced_.insert(file);
}

std::string PlainNames::text_of(const fs::path& file) const {
  return without_byte_order_mark(read_file(replaced_.contains(file) ? links_.at(file) : file));
}

// A copy of the list that names the copies, and has whole paths since it lies elsewhere.
fs::path PlainNames::with_copies(const fs::path& list) {
  const fs::path folder = list.parent_path();
  std::string text;
  std::istringstream words(without_comments(read_file(list)));
  for (std::string word; words >> word; text += '\n') {
    const std::string option = word.starts_with("+incdir+") ? "+incdir+" : "";
    const fs::path path = (folder / word.substr(option.size())).lexically_normal();
    if (!fs::exists(path)) {
      text += word;
    } else {
      text += option + (path.extension() == ".f" ? with_copies(path) : plain(path)).string();
    }
  }
  const fs::path copy = folder_ / fmt::format("list{}.f", std::hash<std::string>()(list));
  write_file(copy, text);
  links_[list] = copy;
  return copy;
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
