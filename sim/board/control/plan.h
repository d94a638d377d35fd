// Which control checks a run of random operations has, and when.
//
// A check has operations, memory, random numbers and time of its own. So the run's numbered
// operations, their digests and their cycles are the same with checks and without.
#pragma once

#include "models/fpga/params.h"
#include "sim/rtl/adapter/rtl_core.h"
#include "sim/session/reporter.h"

namespace presil::fpga::control {

// Does a check come before that operation, after so many checks? The first round of all checks
// comes as early as it can, and later rounds are spread thinly.
bool is_due(std::uint64_t checks, std::uint64_t operation, bool restarts_scale);

// The core reports what it finds.
void run_check(const event::ControlCheck& planned, rtl::RtlCore& core, const Params& params,
               Reporter& reporter);

}  // namespace presil::fpga::control
