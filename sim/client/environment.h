// The run that this process belongs to, as its environment named it when the process started.
#pragma once

#include "sim/board/link/link.h"
#include "sim/session/variables/variables.h"

namespace presil::client {

struct Environment {
  std::array<char, 64> session{};
  std::array<char, 4096> link{};
  std::array<char, 4096> library{};  // this one's name
};
const Environment& environment();

// Null if there is no run, or it cannot be reached.
link::Link* find_link();

// Where there is no link: would the run's board have had a node of that name?
bool is_name_of_unreachable_node(const char* name);
[[noreturn]] void give_up_on_link();

// Prints why, and exits as presil does after a failure of its own.
[[noreturn]] void give_up(const char* what, const char* cause);

}  // namespace presil::client
