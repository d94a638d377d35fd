// Each program in docs/kernel-findings.md prints what the page shows, and runs clean with its fix.
#include <regex>

#include "testbench/mlu/programs.h"

namespace presil::test {
namespace {

// The lines of a diff block without those of one side, and without the marks.
std::string program_of(const std::string& diff, char left_out) {
  std::string program;
  std::istringstream lines(diff);
  for (std::string line; std::getline(lines, line);) {
    if (line[0] != left_out) program += line.substr(1) + "\n";
  }
  return program;
}

// With `hangs`, under a lower limit than the page's.
Output compile_and_run(const std::string& program, const std::string& arch, bool hangs) {
  const Scratch scratch;
  scratch.write("bug.mlu", program);
  scratch.write("try_kernel.h", read_file(source("host/mlu/examples/try_kernel.h")));
  const Output compiled = capture({.argv = {built("bin/presil"), "cc", "-include", "try_kernel.h",
                                            "bug.mlu", "-o", "bug", "--bang-mlu-arch=" + arch},
                                   .directory = scratch.path()});
  EXPECT_EQ(compiled.status, 0) << compiled;
  std::vector<std::string> command{"./bug"};
  if (hangs) {
    command = {built("bin/presil"),
               "run",
               "--board",
               changed_board(scratch, {{"hang_steps", "50000000"}}),
               "--",
               "./bug"};
  }
  return capture(
      {.argv = command, .environment = {{"PRESIL_QUIET", "1"}}, .directory = scratch.path()});
}

TEST(MluManual, ShowsEachFindingAsItIsAndAFixThatWorks) {
  const std::string page = read_file(source("docs/kernel-findings.md"));
  const std::regex example("(mtp_270`:\\s*)?```diff\n([^`]*)```\\s*```text\n([^`]*)```");
  int examples = 0;
  for (std::sregex_iterator it(page.begin(), page.end(), example), end; it != end;
       ++it, ++examples) {
    const std::string arch = it->length(1) != 0 ? "mtp_270" : "mtp_372";
    std::string shown = it->str(3);
    const std::size_t limit = shown.find("50000000000");
    const bool hangs = limit != std::string::npos;
    if (hangs) shown.erase(limit + 1, 3) += "presil: found 1 hang error\n";
    const std::string printed = compile_and_run(program_of(it->str(2), '+'), arch, hangs).err;
    const std::regex address("0x[0-9a-f]{8,}");
    EXPECT_EQ(std::regex_replace(printed, address, "0x"), std::regex_replace(shown, address, "0x"));
    const Output fixed = compile_and_run(program_of(it->str(2), '-'), arch, hangs);
    EXPECT_EQ(fixed.err, "") << it->str(2);
    EXPECT_EQ(fixed.status, 0);
  }
  EXPECT_EQ(examples, 15);
}

}  // namespace
}  // namespace presil::test
