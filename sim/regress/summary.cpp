// The tally for a terminal.
#include <fmt/format.h>

#include <ranges>

#include "sim/regress/tally.h"
#include "util/os/units.h"

namespace presil::regress {
namespace {

constexpr std::size_t max_listed = 5;

std::string indented(const std::string& text) {
  std::string out = "    ";
  for (const char letter : text) {
    const bool is_control = static_cast<unsigned char>(letter) < ' ';
    out += letter == '\n' ? "\n    " : std::string(1, is_control ? '?' : letter);
  }
  return out + "\n";
}

std::string listed(const std::vector<std::string>& names, std::string_view separator) {
  const std::size_t shown = std::min(names.size(), max_listed);
  return fmt::format("{}{}", fmt::join(names | std::views::take(shown), separator),
                     shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : "");
}

std::string text_of(const Tally& tally, const Tally::Group& group) {
  const Result& first = *group.failures.front();
  std::string text =
      fmt::format("\n{}: {}\n  {}\n{}", group.cause, counted(group.failures.size(), "test"),
                  first.id, indented(first.message));
  if (!first.waves_note.empty()) text += indented(first.waves_note);
  if (!first.waves.empty()) text += indented("waves:  " + (tally.folder / first.waves).string());
  if (!first.folder.empty()) {
    text += indented("output: " + (tally.folder / first.folder / "run.txt").string());
  }
  text += indented("repeat: " + tally.repeat_command(first));
  std::vector<std::string> others;
  for (const Result* result : group.failures | std::views::drop(1)) others.push_back(result->id);
  return others.empty() ? text : text + "  and " + listed(others, ", ") + "\n";
}

}  // namespace

std::string summary_of(const Tally& tally) {
  std::string text;
  for (const Tally::Group& group : tally.groups) text += text_of(tally, group);
  if (!text.empty()) text += "\n";
  if (!tally.cycle_changes.empty()) {
    const Tally::CycleChange& most = tally.cycle_changes.front();
    text += fmt::format("cycles: changed in {}, most in {} ({:+.2f}%)\n",
                        counted(tally.cycle_changes.size(), "test"), most.id, most.percent());
  }
  if (tally.bins != 0 && tally.is_whole) {
    text += fmt::format("coverage: {} of {} bins{}\n", tally.bins - tally.missed_bins.size(),
                        tally.bins,
                        tally.lacks_coverage ? "; missed " + listed(tally.missed_bins, "; ") : "");
  }
  if (tally.rtl_coverage) text += fmt::format("RTL {}\n", tally.rtl_coverage->summary());
  if (!tally.without_rtl.empty()) {
    text += fmt::format("note: nothing ran on the RTL in {}\n", listed(tally.without_rtl, ", "));
  }
  if (!tally.designs.empty()) text += fmt::format("design: {}\n", tally.designs);
  return text + fmt::format("report: {}\n{}: {}\n", (tally.folder / "report.html").string(),
                            tally.suite.name(), tally.verdict());
}

}  // namespace presil::regress
