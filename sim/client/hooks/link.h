// The way into the simulator: loading it at first use, the lock, and the private stack.
#pragma once

#include <cstddef>
#include <cstdint>

#include "sim/client/hooks/bridge.h"

namespace presil::preload {

// The value of PRESIL_SESSION and this library's name when the process started, or empty.
const char* session();
const char* own_name();

bool loaded();
void load();

// Has the calling thread ever been in the simulator for the device?
bool& uses_device();

// Could the simulator own some of this range? Takes no lock.
bool may_own(const void* address, std::size_t length);

// The program has a handler for SIGSEGV.
void note_own_handler();

// The process is about to die of a fault, which a debugger must no longer take for a trap.
void withdraw_traps();

// Where a call comes from. A trap's handler has signals blocked and a clean FPU already.
enum class From { call, trap };

// Returns true if a debugger should stop for a finding.
bool enter(From from, void (*function)(void*), void* argument);
bridge::Simulator& simulator();

}  // namespace presil::preload

// Debuggers put a breakpoint here; it is called after a finding, on the program's own stack.
extern "C" [[gnu::visibility("default")]] void presil_debug_finding();

namespace presil::preload {

template <typename Call>
bool enter(From from, Call call) {
  return enter(from, [](void* it) { (*static_cast<Call*>(it))(); }, &call);
}

template <typename Function>
long with_simulator(Function function) {
  long result = 0;
  if (enter(From::call, [&] { result = function(simulator()); })) presil_debug_finding();
  return result;
}

}  // namespace presil::preload
