// A copy of the folder `gadget`: a small design with its board, and a suite with goldens.
#pragma once

#include "testbench/regress/fixture.h"

namespace presil::test {

class Gadget : public InScratch {
 protected:
  void SetUp() override {
    setenv("XDG_CACHE_HOME", built("cache").c_str(), 1);
    std::filesystem::copy(source("testbench/mutate/gadget"), scratch.path());
    must({"regress", "s.toml", "--update"});
  }
};

}  // namespace presil::test
