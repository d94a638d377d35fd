// A copy of the folder `gadget`: a small design with its board, and a suite with goldens.
#pragma once

#include "testbench/regress/fixture.h"

namespace presil::test {

class Gadget : public InScratch {
 protected:
  void SetUp() override {
    setenv("XDG_CACHE_HOME", built("cache").c_str(), 1);
    for (const std::string name : {"s.toml", "use.sh"})
      scratch.write(name, read_file(folder + "/" + name));
    // The sources stay where they are, so that the tests share one build of them.
    std::string board = read_file(folder + "/board.toml");
    scratch.write("board.toml", board.insert(board.find("gadget.v"), folder + "/"));
    must({"regress", "s.toml", "--update"});
  }

  const std::string folder = source("testbench/mutate/gadget");
};

}  // namespace presil::test
