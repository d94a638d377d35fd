#include "sim/rtl/build/coverage.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <sstream>

#include "util/os/files.h"

namespace presil::rtl {
namespace {

// A point is a line of: C '<1>key<2>value<1>key<2>value...' count
std::string value_in(const std::string& point, const std::string& key) {
  const std::size_t at = point.find('\1' + key + '\2');
  if (at == std::string::npos) return "";
  const std::size_t first = at + key.size() + 2;
  return point.substr(first, std::min(point.find('\1', first), point.rfind('\'')) - first);
}

// Verilator writes awkward bytes as %XX.
std::string unescaped(const std::string& text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool escaped = text[i] == '%' && i + 2 < text.size();
    if (!escaped) {
      plain += text[i];
      continue;
    }
    if (text.compare(i + 1, 6, "FFFFFF") == 0) i += 6;  // a sign-extended char
    plain += static_cast<char>(std::stoi(text.substr(i + 1, 2), nullptr, 16));
    i += 2;
  }
  return plain;
}

// From a list such as "12-14,17".
std::vector<int> lines_in(const std::string& list) {
  std::vector<int> lines;
  std::istringstream ranges(list);
  for (std::string range; std::getline(ranges, range, ',');) {
    const int last = std::stoi(range.substr(range.find('-') + 1));
    for (int line = std::stoi(range); line <= last; ++line) lines.push_back(line);
  }
  return lines;
}

}  // namespace

std::string Coverage::summary() const {
  const std::size_t covered = lines - missed.size();
  // Rounded down, so that 100% means every line.
  const std::size_t tenths = lines == 0 ? 0 : 1000 * covered / lines;
  return fmt::format("{}.{}% ({} of {} lines)", tenths / 10, tenths % 10, covered, lines);
}

// verilator_coverage keeps a module's parameter sets apart, and so calls a line missed that only
// one of them can reach.
Coverage merge_coverage(const std::filesystem::path& folder) {
  std::map<std::string, std::map<int, std::map<std::string, std::uint64_t>>> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    std::istringstream points(read_file(entry.path()));
    // A last line without its end was cut short by a kill.
    for (std::string point; std::getline(points, point) && !points.eof();) {
      if (!point.starts_with("C '")) continue;
      const std::string branch = value_in(point, "l") + ":" + value_in(point, "n");
      const std::string span = value_in(point, "S");
      const std::uint64_t count = std::stoull(point.substr(point.rfind(' ')));
      auto& lines = files[unescaped(value_in(point, "f"))];
      for (const int line : lines_in(span.empty() ? value_in(point, "l") : span)) {
        lines[line][branch] += count;
      }
    }
  }
  Coverage coverage;
  for (const auto& [file, lines] : files) {
    coverage.lcov += fmt::format("SF:{}\n", file);
    for (const auto& [line, branches] : lines) {
      std::uint64_t min_count = ~std::uint64_t{0};
      for (const auto& branch : branches) min_count = std::min(min_count, branch.second);
      coverage.lcov += fmt::format("DA:{},{}\n", line, min_count);
      if (min_count == 0) coverage.missed.push_back(fmt::format("{}:{}", file, line));
    }
    coverage.lcov += "end_of_record\n";
    coverage.lines += lines.size();
  }
  return coverage;
}

}  // namespace presil::rtl
