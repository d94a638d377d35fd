// Tells the C library's string functions, which load more than they use, from other code.
#pragma once

#include <cstdint>

#include "sim/board/link/messages.h"

namespace presil::client {

// Call it once before bytes_used_at, and not in a signal handler.
void find_string_functions();

// Which bytes of a vector load does the code at `pc` depend on?
link::BytesUsed bytes_used_at(std::uintptr_t pc);

}  // namespace presil::client
