// The checks of host code: loads and stores through a device pointer, and leaks.
#pragma once

#include <ucontext.h>

#include "models/mlu/core/memory.h"
#include "sim/mlu/checks/pinned_memory.h"
#include "sim/session/reporter.h"

namespace presil::mlu {

// Reports a finding, and stops a debugger at a new error.
void report(Reporter& reporter, const Finding& finding);

// The calls of the host program that led here.
Stack host_stack();
// The same in a signal handler, from the instruction that the signal interrupted.
Stack interrupted_stack(const ucontext_t& context);
[[nodiscard]] bool is_write_fault(const ucontext_t& context);

// Has exit() led here, and no dlclose since?
[[nodiscard]] bool process_is_exiting();

// From now on, a host access to a hidden object, or beside a pinned buffer or to a freed one, ends
// the process with a finding, as it could with a signal beside a real card. Call it once.
void watch_host(Reporter& reporter, const Memory& memory, const PinnedMemory& pinned);

// For a clean exit: the buffers that are still allocated, if watch_host was called.
void report_leaks();

}  // namespace presil::mlu
