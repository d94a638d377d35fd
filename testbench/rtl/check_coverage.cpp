// Runs the RTL's suite on designs that count lines. Fails below 95%, and lists the lines missed.
//   check_coverage SUITE FOLDER_OF_DESIGNS [PART_OF_THE_PATHS_TO_COUNT]
#include <fmt/core.h>

#include "sim/rtl/build/builder.h"
#include "sim/rtl/build/coverage.h"
#include "util/os/process.h"
#include "util/os/temporary_folder.h"

int main(int argc, char** argv) {
  using namespace presil;
  if (argc < 3) return 2;
  const TemporaryFolder counts;
  const Output suite =
      capture({{argv[1], "--gtest_filter=*Rtl.*"},
               {{"PRESIL_RTL_DESIGNS", argv[2]}, {"PRESIL_RTL_COVERAGE", counts.path.string()}}});
  if (suite.status != 0) fmt::print("{}{}", suite.out, suite.err);
  rtl::CoverageCounts merged;
  merged.add_run(counts.path);
  std::erase_if(merged.files, [&](const auto& file) {
    return argc > 3 && file.first.find(argv[3]) == std::string::npos;
  });
  const rtl::Coverage coverage(merged);
  for (const rtl::Coverage::File& file : coverage.files) {
    for (const int line : file.missed_lines) fmt::print("missed: {}:{}\n", file.path, line);
  }
  fmt::print("RTL {}\n", coverage.summary());
  return suite.status == 0 && 20 * coverage.lines.covered > 19 * coverage.lines.all ? 0 : 1;
}
