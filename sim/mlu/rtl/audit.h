// What one instruction did wrong, once it has ended.
#pragma once

#include <vector>

#include "sim/mlu/rtl/harness.h"
#include "sim/mlu/rtl/lockstep.h"

namespace presil::rtl {

// Its stray reads, stray writes and missing writes. The caller puts the instruction's name before
// each message.
std::vector<Finding> audit_accesses(const VectorHarness& harness, const Window& dst,
                                    const VectorHarness::Result& result, bool is_in_lockstep);

// For Lockstep::compare. Both arguments must outlive it.
Lockstep::WhenWritten times_of_writes(const VectorHarness& harness, const Window& dst);

}  // namespace presil::rtl
