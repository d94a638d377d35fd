#pragma once

#include "testbench/regress/fixture.h"

namespace presil::test {

// The suite is s.toml, and the results go to out.
class WithSuite : public InScratch {
 protected:
  void SetUp() override {
    for (const auto& [name, path] : {std::pair("faulty.so", faulty),
                                     {"sines", sines},
                                     {"driver", driver},
                                     {"kernels", kernels}}) {
      std::filesystem::create_symlink(path, scratch.path(name));
    }
  }

  [[nodiscard]] Output regress(const Words& options = {}, int fault = 0) const {
    return cli(Words{"regress", "s.toml", "--out", "out"} + options, fault);
  }

  void write_with_goldens(const std::string& suite) const {
    scratch.write("s.toml", suite);
    const Output output = regress({"--update"});
    ASSERT_EQ(output.status, 0) << output;
  }

  [[nodiscard]] std::string xpath(const std::string& expression) const {
    const Output output = in_scratch({"xmllint", "--xpath", expression, "out/junit.xml"});
    EXPECT_EQ(output.status, 0) << output;
    return output.out.substr(0, output.out.rfind('\n'));
  }
};

}  // namespace presil::test
