// The run that this process belongs to, as its environment named it when the process started.
#pragma once

#include "sim/board/link/link.h"
#include "sim/session/variables/variables.h"

namespace presil::client {

struct Environment {
  std::array<char, 64> session{};
  std::array<char, 64> link{};
  std::array<char, 4096> library{};  // this one's name
};
const Environment& environment();

// Null if there is no run, or it cannot be reached.
link::Link* find_link();

// Prints why, and exits as presil does after a failure of its own.
[[noreturn]] void give_up(const char* what, const char* cause);

}  // namespace presil::client
