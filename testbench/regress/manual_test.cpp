// Each console block of these pages prints what the page shows.
#include <sstream>

#include "testbench/regress/fixture.h"

namespace presil::test {
namespace {

class Manual : public InScratch {
 protected:
  // A toml block that starts with a file's name is saved under it.
  void run_page(const std::string& page, std::size_t commands) const {
    std::istringstream lines(read_file(source(page)));
    std::string block, script = "PATH=$0:$1:$PATH\n", expected, file, text;
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("```")) {
        block = line.substr(3);
        if (!file.empty()) scratch.write(std::exchange(file, ""), std::exchange(text, ""));
      } else if (block == "toml") {
        if (file.empty()) file = line.substr(2);
        text += line + "\n";
      } else if (block == "console") {
        line.starts_with("$ ") ? script += line.substr(2) + "\n" : expected += line + "\n";
      }
    }
    EXPECT_EQ(count_of("\npresil ", script), commands);
    EXPECT_EQ(in_scratch({"sh", "-c", "exec 2>&1\n" + script, built("bin"), built("examples")}).out,
              expected);
  }
};

TEST_F(Manual, Recordings) { run_page("docs/recordings.md", 8); }
TEST_F(Manual, Regressions) { run_page("docs/regress.md", 2); }

}  // namespace
}  // namespace presil::test
