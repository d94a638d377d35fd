// Register accesses arrive as SIGSEGV, so the program can neither block that signal nor take it
// over. It sees its own action, which gets every fault that is not the device's. The other signals
// of a crash are caught only while the program has no action for them, to print its stack.
#pragma once

#include <csignal>

namespace presil::client {

using SignalAction = struct sigaction;

// For a process that has joined the board.
void install_handlers();

// Inside an Entry: calls the function, and returns false at once if that faults. The unwinder does
// on a frame that its tables describe wrongly, as after inline assembly has moved the stack
// pointer.
[[nodiscard]] bool survives(void (*function)(void*), void* argument);

// Undoes a block of SIGSEGV that the thread inherited.
void unblock_traps();

// The set without SIGSEGV, made in `copy`. Null stays null.
const sigset_t* without_trap(const sigset_t* set, sigset_t& copy);

// Is SIGSEGV the client's by now?
bool traps_are_installed();

// Replaces the program's action for SIGSEGV unless `action` is null, and returns the earlier one.
SignalAction exchange_trap_action(const SignalAction* action);

// Has the program ever had a handler for SIGSEGV?
bool program_catches_faults();

// Call it when the program has asked for, or changed, the action of another signal. `previous` is
// what it is about to be told, and may be null.
void keep_crash_handler(int signal, SignalAction* previous);

}  // namespace presil::client
