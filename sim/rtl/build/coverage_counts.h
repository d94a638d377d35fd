// How often each branch of a design ran, and each bit of its signals changed, summed over
// instances and runs.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace presil::rtl {

// Each method throws Error.
struct CoverageCounts {
  struct File {
    using Branches = std::map<std::string, std::uint64_t>;  // by their places
    using Bits = std::map<int, std::uint64_t>;              // by their indices

    std::map<int, Branches> lines;
    std::map<std::pair<int, std::string>, Bits> signals;  // by the line and the name
  };

  // Adds the files of Verilator's that a run has left in a folder.
  void add_run(const std::filesystem::path& folder);

  // A form that is far smaller than those files.
  [[nodiscard]] std::string packed() const;
  void add_packed(const std::string& text);

  std::map<std::string, File> files;
};

}  // namespace presil::rtl
