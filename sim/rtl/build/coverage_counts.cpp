#include "sim/rtl/build/coverage_counts.h"

#include <algorithm>
#include <cstdlib>
#include <iomanip>
#include <sstream>
#include <vector>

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

// Such as "data[3]"; a signal of one bit has no index.
void add_toggles(CoverageCounts::File& file, int line, std::string name, std::uint64_t count) {
  int bit = 0;
  if (const std::size_t bracket = name.rfind('[');
      bracket != std::string::npos && name.ends_with(']')) {
    bit = static_cast<int>(std::strtol(&name[bracket + 1], nullptr, 10));
    name.erase(bracket);
  }
  file.signals[{line, name}][bit] += count;
}

}  // namespace

// verilator_coverage keeps a module's parameter sets apart, and so calls a line missed that only
// one of them can reach.
void CoverageCounts::add_run(const std::filesystem::path& folder) {
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    std::istringstream points(read_file(entry.path()));
    // A last line without its end was cut short by a kill.
    for (std::string point; std::getline(points, point) && !points.eof();) {
      if (!point.starts_with("C '")) continue;
      const std::uint64_t count = std::stoull(point.substr(point.rfind(' ')));
      const std::string first_line = value_in(point, "l");
      File& file = files[unescaped(value_in(point, "f"))];
      if (value_in(point, "page").starts_with("v_toggle")) {
        add_toggles(file, std::stoi(first_line), unescaped(value_in(point, "o")), count);
        continue;
      }
      const std::string branch = first_line + ":" + value_in(point, "n");
      const std::string span = value_in(point, "S");
      for (const int line : lines_in(span.empty() ? first_line : span))
        file.lines[line][branch] += count;
    }
  }
}

// Each record is a word for its kind, a line, a name, and a count or a list of bits with theirs.
std::string CoverageCounts::packed() const {
  std::ostringstream text;
  for (const auto& [path, file] : files) {
    text << "file 0 " << std::quoted(path) << '\n';
    for (const auto& [line, branches] : file.lines) {
      for (const auto& [branch, count] : branches)
        text << "branch " << line << ' ' << std::quoted(branch) << ' ' << count << '\n';
    }
    for (const auto& [signal, bits] : file.signals) {
      text << "signal " << signal.first << ' ' << std::quoted(signal.second) << ' ' << bits.size();
      for (const auto& [bit, count] : bits) text << ' ' << bit << ' ' << count;
      text << '\n';
    }
  }
  return text.str();
}

void CoverageCounts::add_packed(const std::string& text) {
  std::istringstream records(text);
  std::string path;
  std::string kind;
  std::string name;
  std::uint64_t count = 0;
  for (int line = 0; records >> kind >> line >> std::quoted(name);) {
    if (kind == "file") {
      path = name;
    } else if (kind == "branch") {
      records >> count;
      files[path].lines[line][name] += count;
    } else {
      File::Bits& bits = files[path].signals[{line, name}];
      std::size_t left = 0;
      records >> left;
      for (int bit = 0; left > 0 && records >> bit >> count; --left) bits[bit] += count;
    }
  }
}

}  // namespace presil::rtl
