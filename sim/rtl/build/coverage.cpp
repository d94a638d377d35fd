#include "sim/rtl/build/coverage.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace presil::rtl {
namespace {

using Counts = CoverageCounts::File;

std::uint64_t count_of_line(const Counts::Branches& branches) {
  return std::ranges::min(branches | std::views::values);
}

// From the highest, as in "31:8, 3".
std::string still_bits(const Counts::Bits& bits) {
  const auto is_still = [&](int bit) { return bits.contains(bit) && bits.at(bit) == 0; };
  std::vector<std::string> ranges;
  for (int high = bits.rbegin()->first; high >= bits.begin()->first; --high) {
    if (!is_still(high)) continue;
    int low = high;
    while (is_still(low - 1)) --low;
    ranges.push_back(low == high ? std::to_string(low) : fmt::format("{}:{}", high, low));
    high = low;
  }
  return fmt::to_string(fmt::join(ranges, ", "));
}

Coverage::File coverage_of(const std::string& path, const Counts& counts) {
  Coverage::File file{path};
  for (const auto& [line, branches] : counts.lines) {
    const bool has_run = count_of_line(branches) != 0;
    file.lines.count(has_run);
    if (!has_run) file.missed_lines.push_back(line);
  }
  for (const auto& [signal, bits] : counts.signals) {
    Share share;
    for (const auto& [bit, count] : bits) share.count(count != 0);
    file.bits += share;
    if (share.covered == share.all) continue;
    file.still_signals.push_back(
        {signal.first, signal.second, share.covered == 0 ? "" : still_bits(bits)});
  }
  return file;
}

}  // namespace

void Share::count(bool is_covered) { *this += {is_covered ? 1U : 0U, 1}; }

Share& Share::operator+=(const Share& other) {
  covered += other.covered;
  all += other.all;
  return *this;
}

std::string Share::percent() const {
  const std::size_t tenths = all == 0 ? 1000 : 1000 * covered / all;
  return fmt::format("{}.{}%", tenths / 10, tenths % 10);
}

Coverage::Coverage(const CoverageCounts& counts) {
  for (const auto& [path, file] : counts.files) {
    files.push_back(coverage_of(path, file));
    lines += files.back().lines;
    bits += files.back().bits;
  }
}

std::string Coverage::summary() const {
  if (files.empty()) return "coverage: none, since no design ran";
  return fmt::format("line coverage {} ({} of {} lines), toggle coverage {} ({} of {} bits)",
                     lines.percent(), lines.covered, lines.all, bits.percent(), bits.covered,
                     bits.all);
}

std::string lcov_of(const CoverageCounts& counts) {
  std::string text;
  for (const auto& [path, file] : counts.files) {
    text += fmt::format("SF:{}\n", path);
    for (const auto& [line, branches] : file.lines)
      text += fmt::format("DA:{},{}\n", line, count_of_line(branches));
    std::map<int, int> signals_on;  // each line
    for (const auto& [signal, bits] : file.signals) {
      const int line = signal.first;
      const int block = signals_on[line]++;
      for (const auto& [bit, count] : bits)
        text += fmt::format("BRDA:{},{},{},{}\n", line, block, bit - bits.begin()->first, count);
    }
    text += "end_of_record\n";
  }
  return text;
}

}  // namespace presil::rtl
