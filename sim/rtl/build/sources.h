// From the files and folders that a user names to Verilator's arguments.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace presil::rtl {

// A folder stands for the .sv and .v files below it. Packages come before the files that use them.
// If it has both of the two lists, files that only the unwanted one names are left out. Where no
// lists are asked for, its testbenches are. Throws Error.
std::vector<std::filesystem::path> find_sources(const std::vector<std::string>& names,
                                                const char* wanted_list = nullptr,
                                                const char* unwanted_list = nullptr);

// The files with those extensions below the names that are folders.
std::vector<std::filesystem::path> files_in(const std::vector<std::string>& names,
                                            const std::set<std::filesystem::path>& extensions);
// Likewise, the .vh, .svh and .h files.
std::vector<std::filesystem::path> headers_in(const std::vector<std::string>& names);

// Verilator cuts a path at a space and expands $ in it, so it gets links to such paths instead.
class PlainNames {
 public:
  explicit PlainNames(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Each source's folder is searched for includes, and a .f file is a Verilator file list.
  std::vector<std::string> arguments(const std::vector<std::filesystem::path>& sources,
                                     const std::vector<std::string>& include_folders);

  std::filesystem::path plain(const std::filesystem::path& path);

  // From now on, Verilator gets a copy with that text in place of the file.
  void replace(const std::filesystem::path& file, const std::string& text);
  // What Verilator gets.
  [[nodiscard]] std::string text_of(const std::filesystem::path& file) const;

  // Verilator's output with the real paths, which are escaped if it is C++.
  [[nodiscard]] std::string restored(std::string text, bool is_code) const;

 private:
  std::filesystem::path with_copies(const std::filesystem::path& list);

  std::filesystem::path folder_;
  std::map<std::filesystem::path, std::filesystem::path> links_;  // or copies
  std::set<std::filesystem::path> replaced_;
};

}  // namespace presil::rtl
