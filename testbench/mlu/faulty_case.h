// Runs a case of programs/checked.h with its fault and without.
#pragma once

#include "testbench/mlu/programs.h"

namespace presil::test {

struct Case {
  std::string name;
  std::string kind;
  std::string message;
  std::string fix{};
  std::string severity = "error";
};

// `variant` ends the name of a program that is built in several ways.
inline void expect_found(const std::string& program, const Case& expected,
                         const std::string& variant = "") {
  const std::vector<std::string> board{"--board",
                                       expected.name.starts_with("old_") ? "mlu270" : "mlu370"};
  const auto right = scenario(program + variant, expected.name + "_ok", board);
  EXPECT_EQ(right.status, 0) << right;
  EXPECT_THAT(right.kinds(), testing::ElementsAre()) << right;

  const auto faulty = scenario(program + variant, expected.name, board);
  EXPECT_EQ(faulty.status, expected.severity == "error" ? 66 : 0) << faulty;
  ASSERT_FALSE(faulty.findings.empty());
  EXPECT_THAT(faulty.kinds(), testing::Each(expected.kind)) << faulty;
  const ReportedFinding& finding = faulty.findings[0];
  EXPECT_EQ(finding.severity, expected.severity);
  EXPECT_THAT(finding.message, testing::HasSubstr(expected.message));
  EXPECT_THAT(faulty.err, testing::HasSubstr(expected.fix));
  if (const std::uint64_t line = line_marked(program, expected.name)) {
    EXPECT_EQ(finding.stack.at(0).line, line) << faulty;
  }
  if (const std::uint64_t line = line_marked(program, expected.name + "_other")) {
    EXPECT_TRUE(std::ranges::any_of(finding.others, [&](const auto& other) {
      return other.second.at(0).line == line;
    })) << faulty;
  }
}

inline const auto by_name = [](const auto& info) { return info.param.name; };

}  // namespace presil::test
