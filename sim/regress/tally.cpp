#include "sim/regress/tally.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace presil::regress {
namespace {

std::vector<Tally::Group> groups_of(const std::vector<Result>& results) {
  std::map<std::string, std::vector<const Result*>> by_cause;
  for (const bool has_waves : {true, false}) {
    for (const Result& result : results) {
      if (result.passed() || result.waves.empty() == has_waves) continue;
      by_cause[result.cause].push_back(&result);
    }
  }
  std::vector<Tally::Group> groups;
  groups.reserve(by_cause.size());
  for (auto& [cause, failures] : by_cause) groups.push_back({cause, std::move(failures)});
  std::ranges::sort(groups, {}, [](const Tally::Group& group) {
    return std::pair(-std::ssize(group.failures), group.cause);
  });
  return groups;
}

std::string designs_of(const Suite& suite, const std::vector<Result>& results) {
  std::set<std::string_view> ids, designs;
  for (const Result& result : results) ids.insert(result.id);
  for (const Test& test : suite.tests) {
    if (test.engine == "model" || !ids.contains(test.id)) continue;
    if (!test.soc_board.empty()) continue;  // it is always built from its sources
    designs.insert(test.entry->rtl.empty() ? "presil's own" : std::string_view(test.entry->rtl));
  }
  Words named;
  for (const std::string_view design : designs) {
    struct stat file{};
    const bool is_file = design.starts_with('/') && stat(std::string(design).c_str(), &file) == 0;
    named.push_back(is_file
                        ? fmt::format("{} (built {:%F %R})", design, fmt::localtime(file.st_mtime))
                        : std::string(design));
  }
  return fmt::format("{}", fmt::join(named, ", "));
}

}  // namespace

double Tally::CycleChange::percent() const {
  return 100 * (static_cast<double>(now) - static_cast<double>(before)) /
         static_cast<double>(std::max<std::uint64_t>(before, 1));
}

Tally::Tally(const Suite& suite, std::filesystem::path folder, const Goldens& goldens,
             const std::vector<Result>& results, const std::string& rtl)
    : suite(suite),
      folder(std::move(folder)),
      results(results),
      rtl(rtl.empty() ? "" : std::filesystem::absolute(rtl).string()),
      designs(designs_of(suite, results)),
      groups(groups_of(results)),
      is_whole(results.size() == suite.tests.size()) {
  std::map<std::string, std::uint64_t> hits;
  for (const Result& result : results) {
    failures += result.passed() ? 0 : 1;
    seconds += result.seconds;
    if (result.passed() && !result.has_used_engine) without_rtl.push_back(result.id);
    for (const auto& [bin, count] : result.coverage) hits[bin] += count;
    const auto golden = goldens.find(result.id);
    const std::uint64_t cycles = result.digests.whole.cycles;
    if (result.ran_clean && golden != goldens.end() && golden->second.whole.cycles != cycles) {
      cycle_changes.push_back({result.id, golden->second.whole.cycles, cycles});
    }
  }
  std::ranges::sort(cycle_changes, {}, [](const CycleChange& change) {
    return std::pair(-std::abs(change.percent()), change.id);
  });
  bins = hits.size();
  for (const auto& [bin, count] : hits) {
    const std::size_t colon = bin.find(": ");
    coverage[bin.substr(0, colon)].push_back({bin.substr(colon + 2), count});
    if (count == 0) missed_bins.push_back(bin);
  }
  lacks_coverage = suite.full_coverage && is_whole && !missed_bins.empty();
}

std::string Tally::repeat_command(const Result& result) const {
  const std::filesystem::path again = folder.filename() == "repeat" ? folder : folder / "repeat";
  Words line{presil_program(), "regress", suite.path, "--only=" + result.id, "--out", again};
  if (suite.is_forced_strict) line.emplace_back("--strict");
  if (!rtl.empty()) line.insert(line.end(), {"--rtl", rtl});
  return shell_text(line);
}

std::string Tally::verdict() const {
  return fmt::format("{} passed, {} failed{}", results.size() - failures, failures,
                     lacks_coverage ? ", and coverage is not full" : "");
}

}  // namespace presil::regress
