// A copy of presil's RTL, for a test to change and build.
#pragma once

#include <gtest/gtest.h>

#include "testbench/support/run.h"

namespace presil::test {

class OwnRtl : public testing::Test {
 protected:
  void SetUp() override {
    // Verilator's run-time library is there already.
    setenv("XDG_CACHE_HOME", built("cache").c_str(), 1);
    ASSERT_EQ(presil({"rtl", "copy", scratch.path("rtl")}).status, 0);
  }

  void edit(const std::string& file, const std::string& from, const std::string& to) {
    std::string text = read_file(scratch.path("rtl/" + file));
    ASSERT_NE(text.find(from), std::string::npos) << from;
    scratch.write("rtl/" + file, text.replace(text.find(from), from.size(), to));
  }

  Output build(const std::vector<std::string>& more = {}) {
    std::vector<std::string> arguments{"rtl", "build", "--quick",          "--no-waves",
                                       "-o",  library, scratch.path("rtl")};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return presil(arguments);
  }

  Scratch scratch;
  std::string library = scratch.path("my design.so");
};

}  // namespace presil::test
