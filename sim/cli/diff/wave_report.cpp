#include "sim/cli/diff/wave_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "util/os/units.h"

namespace presil::cli {
namespace {

using waves::time_text;

// Names and strings come from the files, and must not steer the terminal.
std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return text;
}

std::string show(const std::string& value, waves::Type type, bool in_hex) {
  if (type == waves::Type::text) return '"' + printable(value) + '"';
  if (type != waves::Type::bits || value.size() == 1) return value;
  if (!in_hex) return "0b" + value;
  const std::string padded = std::string(-value.size() % 4, '0') + value;
  std::string text = "0x";
  for (std::size_t at = 0; at < padded.size(); at += 4) {
    text += fmt::format("{:x}", std::stoi(padded.substr(at, 4), nullptr, 2));
  }
  return text;
}

std::string first_difference(const waves::Difference& first, const waves::Pair& pair,
                             const std::array<std::string, 2>& files) {
  std::string text =
      fmt::format("first difference at {}: {}\n", time_text(first.time), printable(pair.names[0]));
  const bool in_hex =
      pair.shape.bits > 4 &&
      (first.values[0] + first.values[1]).find_first_not_of("01") == std::string::npos;
  const std::size_t width = std::max(files[0].size(), files[1].size()) + 1;
  for (const int i : {0, 1}) {
    text += fmt::format("  {:<{}} {}\n", files[i] + ":", width,
                        show(first.values[i], pair.shape.type, in_hex));
  }
  return text;
}

std::string listed(const std::vector<std::string>& lines, std::size_t max_lines) {
  std::string text;
  for (std::size_t i = 0; i < std::min(max_lines, lines.size()); ++i) {
    text += fmt::format("  {}\n", printable(lines[i]));
  }
  return lines.size() > max_lines ? text + fmt::format("  and {} more\n", lines.size() - max_lines)
                                  : text;
}

}  // namespace

WaveReport report_waves(const waves::Comparison& comparison,
                        const std::array<std::string, 2>& files, bool common_only,
                        std::size_t max_lines) {
  const auto& [pairing, differences, ends] = comparison;
  std::size_t compared = 0;
  for (const waves::Pair& pair : pairing.pairs) compared += pair.names.size();
  const std::string until = time_text(std::min(ends[0], ends[1]));
  std::string text;
  if (!differences.empty()) {
    text = first_difference(differences[0], pairing.pairs[differences[0].pair], files);
    std::vector<std::string> lines;
    std::vector<std::string> initial;
    for (const waves::Difference& difference : differences) {
      for (const std::string& name : pairing.pairs[difference.pair].names) {
        if (difference.is_initial && !differences[0].is_initial) {
          initial.push_back(name);
        } else {
          lines.push_back(fmt::format("{:>12}  {} ({})", time_text(difference.time), name,
                                      counted(difference.count, "time")));
        }
      }
    }
    text += fmt::format("{} of {} differ{} up to {}, first at:\n{}", lines.size(),
                        counted(compared, "signal"), lines.size() == 1 ? "s" : "", until,
                        listed(lines, max_lines));
    if (!initial.empty()) {
      text += fmt::format("{} with another initial value:\n{}", counted(initial.size(), "signal"),
                          listed(initial, max_lines));
    }
  }
  if (ends[0] != ends[1]) {
    text += fmt::format("{} ends at {}, and {} at {}\n", files[0], time_text(ends[0]), files[1],
                        time_text(ends[1]));
  }
  if (!pairing.misfits.empty()) {
    text += fmt::format("{} of another shape:\n{}", counted(pairing.misfits.size(), "signal"),
                        listed(pairing.misfits, max_lines));
  }
  std::size_t alone = 0;
  for (const int i : {0, 1}) {
    alone += pairing.alone[i].size();
    if (common_only || pairing.alone[i].empty()) continue;
    text += fmt::format("{} only in {}:\n{}", counted(pairing.alone[i].size(), "signal"), files[i],
                        listed(pairing.alone[i], max_lines));
  }
  const bool equal = text.empty();
  if (differences.empty() && compared != 0) {
    text += fmt::format("{}{} equal up to {}", counted(compared, "signal"),
                        equal && alone == 0 ? "" : " in common", until);
    text += alone == 0    ? "\n"
            : common_only ? fmt::format("; {} in one file only\n", alone)
                          : "; --common compares only those\n";
  }
  return {equal, text};
}

}  // namespace presil::cli
