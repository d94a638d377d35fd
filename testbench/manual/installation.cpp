#include "testbench/manual/installation.h"

#include <sstream>

namespace presil::test {
namespace fs = std::filesystem;

void Installation::SetUp() {
  const Output installed =
      capture({{"cmake", "--install", built(""), "--prefix", scratch.path("first")}});
  ASSERT_EQ(installed.status, 0) << installed;
  fs::rename(scratch.path("first"), prefix);
  fs::copy(home + "/examples", scratch.path("my examples"), fs::copy_options::recursive);
}

std::vector<Output> Installation::shell(const std::vector<std::string>& commands) const {
  std::string script = "exec 2>&1; PATH=$0/bin:$PATH\n";
  for (const std::string& command : commands) script += command + "\nprintf '\\0%d\\0' $?\n";
  std::istringstream printed(capture({.argv = {"bash", "-c", script, prefix},
                                      .environment = {{"XDG_CACHE_HOME", built("cache")}},
                                      .directory = scratch.path("my examples")})
                                 .out);
  std::vector<Output> outputs(commands.size(), {.status = -1});
  for (Output& output : outputs) {
    std::getline(printed, output.out, '\0');
    if (std::string status; std::getline(printed, status, '\0')) output.status = std::stoi(status);
  }
  return outputs;
}

std::string Installation::must(const std::string& command) const {
  const Output output = sh(command);
  EXPECT_EQ(output.status, 0) << command << "\n" << output;
  return output.out;
}

void Installation::save(const std::string& name, const std::string& text) const {
  scratch.write("my examples/" + name, text);
}

}  // namespace presil::test
