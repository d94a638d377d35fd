// The defects of the original driver that the host runtime does not share, each as the change that
// it makes to a recording. docs/host-runtime.md describes them under the same numbers.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "testbench/host/fpga/scenario.h"

namespace presil::test {

using Lines = std::vector<std::string>;

struct Recording {
  std::string board;
  bool reference;  // played with the reference kernels, not the runtime's own
  Scenario scenario;
  Lines lines;
};

struct Defect {
  std::string name;
  std::function<void(Recording&)> mend;
};

const std::vector<Defect>& defects();

// Numbers the buffers in the order of their mapping.
Lines renumbered(Lines lines);

}  // namespace presil::test
