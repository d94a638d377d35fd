// The way from the program's code into the client's. One thread of the run is inside at a time,
// with its signals blocked and on a private stack, since its own may be as small as a sigaltstack.
#pragma once

#include <ucontext.h>

#include <cstdint>

// Debuggers put a breakpoint here; it is called after a finding, on the program's own stack.
extern "C" [[gnu::visibility("default")]] void presil_debug_finding();

namespace presil::client {

struct Entry {
  // The program's state at a signal, which is why signals are blocked already. Null in a call.
  ucontext_t* signal_context = nullptr;
  // In a call: the place of a return address on the program's stack.
  std::uintptr_t return_slot = 0;
  // For a fork: the thread keeps the lock, and its signals blocked, until leave_after_fork.
  bool stays_inside = false;
  bool has_asked = false;
  bool stop_debugger = false;
};

// Null unless the calling thread is inside. The hooks leave the client's own calls alone.
Entry* current_entry();

void enter(Entry& entry, void (*function)(void*), void* argument);

// Calls function() inside.
template <typename Function>
void enter(Entry& entry, Function function) {
  enter(entry, [](void* it) { (*static_cast<Function*>(it))(); }, &function);
}

// For a hook. Returns what function() does.
template <typename Function>
long inside(Function function) {
  Entry entry;
  long result = 0;
  enter(entry, [&] { result = function(); });
  if (entry.stop_debugger) presil_debug_finding();
  return result;
}

// Ends an Entry with `stays_inside`, in the parent and in the child.
void leave_after_fork(bool in_child);

}  // namespace presil::client
