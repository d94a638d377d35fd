// Line coverage of a design, from the counts that its runs left in a folder.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace presil::rtl {

struct Coverage {
  std::string lcov;  // a tracefile, as genhtml and editors read
  std::size_t lines = 0;
  std::vector<std::string> missed;  // "file:line"

  // "97.5% (390 of 400 lines)"
  [[nodiscard]] std::string summary() const;
};

// A line counts as covered once each of its branches has run, in any instance. Throws Error.
Coverage merge_coverage(const std::filesystem::path& folder);

}  // namespace presil::rtl
