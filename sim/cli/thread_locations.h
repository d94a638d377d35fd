// Where a program is, for one that never ends.
#pragma once

#include <sys/types.h>

#include <vector>

#include "sim/session/located.h"

namespace presil::cli {

// The instruction that each of a descendant's threads is at. Nothing where ptrace is not allowed.
std::vector<Frame> thread_locations(pid_t process);

}  // namespace presil::cli
