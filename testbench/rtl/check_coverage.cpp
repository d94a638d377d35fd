// Runs the RTL's suite on designs that count lines. Fails below 95%, and lists the lines missed.
//   check_coverage SUITE FOLDER_OF_DESIGNS [PART_OF_THE_PATHS_TO_COUNT]
#include <fmt/core.h>

#include <sstream>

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
  rtl::Coverage coverage = rtl::merge_coverage(counts.path);
  const auto is_other = [&](const std::string& path) {
    return argc > 3 && path.find(argv[3]) == std::string::npos;
  };
  std::erase_if(coverage.missed, is_other);
  std::istringstream records(coverage.lcov);
  for (std::string record, file; std::getline(records, record);) {
    if (record.starts_with("SF:")) file = record;
    if (record.starts_with("DA:") && is_other(file)) --coverage.lines;
  }
  for (const std::string& line : coverage.missed) fmt::print("missed: {}\n", line);
  fmt::print("Line coverage {}\n", coverage.summary());
  return suite.status == 0 && 20 * coverage.missed.size() < coverage.lines ? 0 : 1;
}
