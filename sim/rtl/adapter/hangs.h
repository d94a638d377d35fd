// Tells when an operation will not end, and what the design is stalled on.
#pragma once

#include "models/base/finding.h"
#include "sim/rtl/adapter/fpga_design.h"
#include "sim/rtl/adapter/operation_run.h"

namespace presil::rtl {

// For the operation that is running in the design. Nothing while it may still end.
std::optional<Finding> find_hang(FpgaDesign& design, const OperationRun& run);

}  // namespace presil::rtl
