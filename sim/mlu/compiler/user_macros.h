// Keeps a command line's macros, such as -DT=float, out of the headers that presil cc includes.
#pragma once

#include <string>

#include "util/os/process.h"

namespace presil::cc {

// The lines to put before bang.h. They undefine the macros, and bang.h restores them at its end.
std::string hide_user_macros(const Words& flags);

}  // namespace presil::cc
