// The tally as JUnit XML.
#include <fmt/format.h>

#include <algorithm>

#include "sim/regress/markup.h"
#include "sim/regress/tally.h"

namespace presil::regress {

std::string junit_of(const Tally& tally) {
  const std::string suite = escaped(tally.suite.name());
  const std::size_t extra = tally.lacks_coverage ? 1 : 0;
  const auto errors = std::ranges::count_if(tally.results, &Result::is_undecided);
  const std::string counts = fmt::format(
      R"(name="{}" tests="{}" failures="{}" errors="{}" time="{:.3f}")", suite,
      tally.results.size() + extra, tally.failures + extra - errors, errors, tally.seconds);
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n<testsuite {0}>\n", counts);
  const auto add = [&](const Result& result, const std::string& details) {
    text += fmt::format(R"(<testcase classname="{}" name="{}" time="{:.3f}")", suite,
                        escaped(result.id), result.seconds);
    text += result.passed()
                ? "/>\n"
                : fmt::format(
                      "><{3} type=\"{0}\" message=\"{4}\">{1}</{3}>"
                      "<system-out>{2}</system-out></testcase>\n",
                      escaped(result.cause), escaped(details), escaped(result.output),
                      result.is_undecided() ? "error" : "failure",
                      escaped(result.cause + ": " + details.substr(0, details.find('\n'))));
  };
  for (const Result& result : tally.results) {
    const std::string waves =
        result.waves.empty() ? ""
                             : fmt::format("waves: {}\n", (tally.folder / result.waves).string());
    add(result, result.passed() ? ""
                                : fmt::format("{}\n{}repeat: {}", result.message, waves,
                                              tally.repeat_command(result)));
  }
  if (tally.lacks_coverage) {
    add({.id = "full_coverage", .cause = "bins are missed"},
        fmt::format("{}", fmt::join(tally.missed_bins, "\n")));
  }
  return text + "</testsuite>\n</testsuites>\n";
}

}  // namespace presil::regress
