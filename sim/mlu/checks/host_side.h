// The checks of host code: loads and stores through a device pointer, and leaks.
#pragma once

#include "models/mlu/core/memory.h"
#include "sim/session/reporter.h"

namespace presil::mlu {

// Reports a finding, and stops a debugger at a new error.
void report(Reporter& reporter, const Finding& finding);

// The calls of the host program that led here.
Stack host_stack();

// From now on, a host access to a hidden object ends the process with a finding, as it would with a
// signal beside a real card. Buffers that are still allocated at a clean exit are reported. Call it
// once.
void watch_host(Reporter& reporter, const Memory& memory);

}  // namespace presil::mlu
