// Faults on registers and on protected pages of buffers. The client carries out the instruction,
// and the board answers its loads and stores.
#pragma once

#include <ucontext.h>

#include <cstdint>

namespace presil::client {

// Called inside an Entry. True if the program may go on, and false for a real crash.
bool handle_trap(std::uintptr_t address, ucontext_t& context);

}  // namespace presil::client
