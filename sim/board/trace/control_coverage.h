// The bins of the control checks. Every run on RTL has them, so a suite without such checks does
// not look complete. A bin is hit by what the design was seen to meet, and not by what was planned.
#pragma once

#include <string_view>

#include "sim/session/reporter.h"

namespace presil::fpga {

class ControlCoverage {
 public:
  static void declare_bins(Reporter& reporter);

  explicit ControlCoverage(Reporter& reporter) : reporter_(reporter) {}

  // `bin` is one of those that are declared.
  void hit(std::string_view group, std::string_view bin);

 private:
  Reporter& reporter_;
};

}  // namespace presil::fpga
