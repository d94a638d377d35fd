// The host runtime's device traffic equals the original driver's, once its defects are mended.
// The output names the defect behind each line that differs.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <set>

#include "testbench/host/fpga/defects.h"
#include "testbench/support/run.h"

namespace presil::test {
namespace {

Lines lines_of(const std::string& text) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    if (!line.empty()) lines.push_back(line.starts_with("throw") ? "throw" : line);
  }
  return lines;
}

void print_changes(const char* mark, const std::string& defect, const Lines& from,
                   const Lines& to) {
  std::multiset<std::string> kept(to.begin(), to.end());
  for (const std::string& line : from) {
    if (!kept.extract(line)) fmt::print("    {} {:.100}   [{}]\n", mark, line, defect);
  }
}

// Returns the defects that changed the recording.
std::set<std::string> compare(Recording recording, const std::string& heading) {
  std::set<std::string> met;
  fmt::print("{} {}\n", recording.board, heading);
  for (const Defect& defect : defects()) {
    const Lines before = recording.lines;
    defect.mend(recording);
    if (recording.lines != before) met.insert(defect.name);
    print_changes("-", defect.name, before, recording.lines);
    print_changes("+", defect.name, recording.lines, before);
  }
  const Output played =
      capture({.argv = {built(fmt::format("tests/player_{}_{}", recording.board,
                                          recording.reference ? "reference" : "own")),
                        heading}});
  Lines actual = lines_of(played.out);
  const Lines expected = renumbered(recording.lines);
  // Where a defect cut the original's data short, the part that it did produce is compared.
  for (std::size_t i = 0; i < std::min(actual.size(), expected.size()); ++i) {
    const bool cut = expected[i].starts_with("data") && expected[i].size() < 50;
    if (cut && actual[i].starts_with(expected[i])) actual[i] = expected[i];
  }
  EXPECT_THAT(actual, testing::ContainerEq(expected)) << recording.board << " " << heading;
  EXPECT_EQ(played.status, 0) << played;
  return met;
}

std::set<std::string> compare_all(const std::string& board, bool reference) {
  std::set<std::string> met;
  Lines lines;
  int scenarios = 0;
  for (const std::string& line : lines_of(read_file(conformance("recordings/" + board + ".txt")))) {
    if (line != "end") {
      lines.push_back(line);
      continue;
    }
    const Scenario scenario(lines.front());
    // The runtime does not offer KD's processing-element classes.
    if (!scenario.kind.ends_with("_pe")) {
      met.merge(
          compare({board, reference, scenario, {lines.begin() + 1, lines.end()}}, lines.front()));
      ++scenarios;
    }
    lines.clear();
  }
  EXPECT_GT(scenarios, 10);
  return met;
}

TEST(Traffic, EqualsTheOriginalsButForItsDefects) {
  if (conformance("recordings").empty()) GTEST_SKIP() << "no recordings";
  std::set<std::string> met;
  for (const char* board : {"v1", "v2", "v2-int8", "kd"}) met.merge(compare_all(board, false));
  for (const Defect& defect : defects()) EXPECT_TRUE(met.contains(defect.name)) << defect.name;
}

TEST(Traffic, AlsoWithTheReferenceSources) {
  if (conformance("recordings").empty() || conformance("reference").empty()) {
    GTEST_SKIP() << "no recordings or no reference sources";
  }
  for (const char* board : {"v1", "v2", "kd"}) compare_all(board, true);
}

}  // namespace
}  // namespace presil::test
