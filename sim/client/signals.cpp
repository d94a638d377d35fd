#include "sim/client/signals.h"

#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

#include "sim/client/actions.h"
#include "sim/client/connection.h"
#include "sim/client/entry.h"
#include "sim/client/traps.h"
#include "sim/client/x86_64/context.h"
#include "sim/client/x86_64/system_call.h"
#include "util/native/signal_chain.h"
#include "util/native/stack_walk.h"

namespace presil::client {
namespace {

constexpr std::uint64_t trap_bit = 1ULL << (SIGSEGV - 1);
constexpr std::array crash_signals{SIGBUS, SIGFPE, SIGILL, SIGABRT};

constinit std::atomic<bool> installed = false;
constinit std::atomic<bool> catches_faults = false;
// The program's action for SIGSEGV. Each change fills the next slot, so a fault never reads half of
// one.
constinit std::array<SignalAction, 16> program_actions{};
constinit std::atomic<unsigned> slots_used = 0;
constinit std::atomic<const SignalAction*> program_action = program_actions.data();

// Where the program's handler returns to, if this thread has entered it and not returned.
constinit thread_local std::uintptr_t handler_return = 0;

// Where survives() goes on after a fault, as __builtin_setjmp has it. Sanitizers leave that alone.
constinit thread_local void** way_out_of_fault = nullptr;

[[noreturn, gnu::noinline, clang::disable_sanitizer_instrumentation]] void take_way_out() {
  __builtin_longjmp(way_out_of_fault, 1);
}

[[gnu::noinline]] bool call_with_way_out(void (*function)(void*), void* argument) {
  std::array<void*, 5> way_out{};
  way_out_of_fault = way_out.data();
  if (__builtin_setjmp(way_out.data()) != 0) return false;
  function(argument);
  return true;
}

[[gnu::noinline]] void call_program(const SignalAction& action, siginfo_t* info, void* context) {
  handler_return = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0));
  pass_on(action, info, context);
  handler_return = 0;
}

// A fault inside the handler kills a real process. Only the stack tells that from a later fault
// after a longjmp out of it.
[[gnu::noinline]] bool is_inside_handler() {
  if (handler_return == 0) return false;
  bool found = false;
  walk_stack([&](const StackFrame& frame) {
    found = frame.resume_address == handler_return;
    return !found;
  });
  return found;
}

void on_crash(int signal, siginfo_t* info, void* context) {
  if (current_entry() == nullptr) {
    Entry entry{.signal_context = static_cast<ucontext_t*>(context)};
    enter(entry, [&] { ask({.call = link::Call::crash, .value = static_cast<unsigned>(signal)}); });
  }
  withdraw_traps();
  die_of(*info);
}

[[gnu::noinline]] void pass_to_program(siginfo_t* info, void* context) {
  const SignalAction action = *program_action;
  const bool would_be_blocked = (action.sa_flags & SA_NODEFER) == 0 && !was_sent(*info);
  if (is_fatal(action, *info) || (would_be_blocked && is_inside_handler())) {
    return on_crash(SIGSEGV, info, context);
  }
  const SignalAction by_default{};
  if ((action.sa_flags & SA_RESETHAND) != 0) exchange_trap_action(&by_default);
  call_program(action, info, context);
}

void on_fault(int /*signal*/, siginfo_t* info, void* raw_context) {
  ucontext_t& context = *static_cast<ucontext_t*>(raw_context);
  if (way_out_of_fault != nullptr) {
    return x86::set_pc(context, reinterpret_cast<std::uintptr_t>(&take_way_out));
  }
  if (info->si_code != SEGV_ACCERR || !may_own(info->si_addr, 1)) {
    return pass_to_program(info, raw_context);
  }
  const std::uintptr_t guilty_pc = x86::pc_of(context);
  bool handled = false;
  Entry entry{.signal_context = &context};
  enter(entry,
        [&] { handled = handle_trap(reinterpret_cast<std::uintptr_t>(info->si_addr), context); });
  if (entry.stop_debugger) {
    const std::uintptr_t next_pc = x86::pc_of(context);
    x86::set_pc(context, guilty_pc);
    presil_debug_finding();
    x86::set_pc(context, next_pc);
  }
  if (!handled) pass_to_program(info, raw_context);
}

void catch_signal(int signal, void (*handler)(int, siginfo_t*, void*)) {
  SignalAction ours{};
  ours.sa_sigaction = handler;
  // The alternate stack is for the program's own handler, after a stack overflow.
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  std::memset(&ours.sa_mask, 0xFF, sizeof ours.sa_mask);
  __sigaction(signal, &ours, nullptr);
}

}  // namespace

void install_handlers() {
  SignalAction previous{};
  __sigaction(SIGSEGV, nullptr, &previous);
  exchange_trap_action(&previous);
  installed = true;
  catch_signal(SIGSEGV, on_fault);
  for (const int signal : crash_signals) keep_crash_handler(signal, nullptr);
}

bool survives(void (*function)(void*), void* argument) {
  // The frames of the trap in progress may lie on the alternate stack.
  const stack_t none{.ss_flags = SS_DISABLE};
  stack_t alternate{};
  kernel(SYS_sigaltstack, &none, &alternate);
  unblock_traps();
  const bool has_survived = call_with_way_out(function, argument);
  way_out_of_fault = nullptr;
  kernel(SYS_rt_sigprocmask, SIG_BLOCK, &trap_bit, nullptr, sizeof trap_bit);
  if (alternate.ss_flags != SS_DISABLE) kernel(SYS_sigaltstack, &alternate, nullptr);
  return has_survived;
}

void unblock_traps() {
  kernel(SYS_rt_sigprocmask, SIG_UNBLOCK, &trap_bit, nullptr, sizeof trap_bit);
}

const sigset_t* without_trap(const sigset_t* set, sigset_t& copy) {
  if (set == nullptr) return nullptr;
  copy = *set;
  sigdelset(&copy, SIGSEGV);
  return &copy;
}

bool traps_are_installed() { return installed; }

SignalAction exchange_trap_action(const SignalAction* action) {
  if (action == nullptr) return *program_action;
  SignalAction& slot = program_actions[++slots_used % program_actions.size()];
  slot = *action;
  if (has_handler(*action)) catches_faults = true;
  return *program_action.exchange(&slot);
}

bool program_catches_faults() { return catches_faults; }

void keep_crash_handler(int signal, SignalAction* previous) {
  if (!installed || std::ranges::count(crash_signals, signal) == 0) return;
  if (previous != nullptr && previous->sa_sigaction == on_crash) *previous = {};
  SignalAction now{};
  __sigaction(signal, nullptr, &now);
  if (now.sa_handler == SIG_DFL) catch_signal(signal, on_crash);
}

}  // namespace presil::client
