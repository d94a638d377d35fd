// Register accesses arrive as SIGSEGV, so the program can neither block that signal nor take it
// over. It sees its own action, which gets every fault that is not the device's.
#include <execinfo.h>
#include <pthread.h>
#include <sys/syscall.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <utility>

#include "sim/client/hooks/hook.h"
#include "sim/client/hooks/link.h"
#include "sim/client/hooks/signals.h"

using Action = struct sigaction;
using Handler = void (*)(int);

// The C library's own, which sanitizers do not wrap.
extern "C" int __sigaction(int signal, const Action* action, Action* previous);

namespace presil::preload {
namespace {

constexpr std::uint64_t trap_bit = 1ULL << (SIGSEGV - 1);

constinit std::atomic<bool> installed = false;

// The program's action. Each change fills the next slot, so a fault never reads half of one.
constinit std::array<Action, 16> program_actions{};
constinit std::atomic<unsigned> slots_used = 0;
constinit std::atomic<const Action*> program_action = nullptr;

Action exchange_action(const Action& action) {
  Action& slot = program_actions[slots_used++ % program_actions.size()];
  slot = action;
  if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) note_own_handler();
  const Action* previous = program_action.exchange(&slot);
  return previous != nullptr ? *previous : Action{};
}

std::uint64_t bits_of(const sigset_t& set) { return set.__val[0]; }

const sigset_t* without_trap(const sigset_t* set, sigset_t& copy) {
  if (set == nullptr) return nullptr;
  copy = *set;
  copy.__val[0] &= ~trap_bit;
  return &copy;
}

// Where the program's handler returns to, if this thread has entered it and not returned.
constinit thread_local void* handler_return = nullptr;

[[gnu::noinline]] void call_handler(const Action& action, siginfo_t* info, void* context) {
  handler_return = __builtin_return_address(0);
  action.sa_sigaction(SIGSEGV, info, context);
  handler_return = nullptr;
}

// A fault inside the handler kills a real process. Only the stack tells that from a later fault
// after a longjmp out of it.
[[gnu::noinline]] bool inside_handler() {
  if (handler_return == nullptr) return false;
  std::array<void*, 64> frames{};
  backtrace(frames.data(), frames.size());
  return std::ranges::find(frames, handler_return) != frames.end();
}

[[gnu::noinline]] void pass_to_program(siginfo_t* info, ucontext_t* context) {
  const Action action = *program_action;
  const bool sent = info->si_code <= 0;
  if (action.sa_handler == SIG_IGN && sent) return;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN ||
      ((action.sa_flags & SA_NODEFER) == 0 && !sent && inside_handler())) {
    // The instruction faults again, and the core dump shows it and not this handler.
    const Action fatal{};
    withdraw_traps();
    __sigaction(SIGSEGV, &fatal, nullptr);
    if (sent) kernel(SYS_tgkill, kernel(SYS_getpid), kernel(SYS_gettid), SIGSEGV);
    return;
  }
  if ((action.sa_flags & SA_RESETHAND) != 0) exchange_action({});
  const std::uint64_t mask = (bits_of(context->uc_sigmask) | bits_of(action.sa_mask)) & ~trap_bit;
  kernel(SYS_rt_sigprocmask, SIG_SETMASK, &mask, nullptr, sizeof mask);
  call_handler(action, info, context);
}

}  // namespace

void on_fault(int /*signal*/, siginfo_t* info, void* raw_context) {
  auto* context = static_cast<ucontext_t*>(raw_context);
  greg_t& pc = context->uc_mcontext.gregs[REG_RIP];
  const greg_t guilty_pc = pc;
  bool handled = false;
  const auto trap = [&] {
    handled = simulator().fault(reinterpret_cast<std::uintptr_t>(info->si_addr), *context);
  };
  if (info->si_code == SEGV_ACCERR && may_own(info->si_addr, 1) && enter(From::trap, trap)) {
    const greg_t next_pc = std::exchange(pc, guilty_pc);
    presil_debug_finding();
    pc = next_pc;
  }
  if (!handled) return pass_to_program(info, context);
  uses_device() = true;
}

void install_trap_handler() {
  Action ours{};
  ours.sa_sigaction = on_fault;
  // The alternate stack is for the program's own handler, after a stack overflow.
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  std::memset(&ours.sa_mask, 0xFF, sizeof ours.sa_mask);
  Action previous{};
  __sigaction(SIGSEGV, nullptr, &previous);
  exchange_action(previous);
  installed = true;
  __sigaction(SIGSEGV, &ours, nullptr);
}

void unblock_traps() {
  kernel(SYS_rt_sigprocmask, SIG_UNBLOCK, &trap_bit, nullptr, sizeof trap_bit);
}

HOOK(int, sigaction, int signal, const Action* action, Action* previous) {
  if (signal == SIGSEGV && installed) {
    const Action old = action != nullptr ? exchange_action(*action) : *program_action;
    if (previous != nullptr) *previous = old;
    return 0;
  }
  if (action == nullptr) return NEXT(sigaction)(signal, nullptr, previous);
  Action copy = *action;
  without_trap(&action->sa_mask, copy.sa_mask);
  return NEXT(sigaction)(signal, &copy, previous);
}

#define HOOK_SIGNAL(name, flags)                                             \
  HOOK(Handler, name, int signal, Handler handler) {                         \
    if (signal != SIGSEGV || !installed) return NEXT(name)(signal, handler); \
    Action action{};                                                         \
    action.sa_handler = handler;                                             \
    action.sa_flags = static_cast<int>(flags);                               \
    return exchange_action(action).sa_handler;                               \
  }
HOOK_SIGNAL(signal, SA_RESTART)
HOOK_SIGNAL(bsd_signal, SA_RESTART)
HOOK_SIGNAL(ssignal, SA_RESTART)
HOOK_SIGNAL(sigset, 0)
HOOK_SIGNAL(sysv_signal, SA_RESETHAND | SA_NODEFER)
HOOK_SIGNAL(__sysv_signal, SA_RESETHAND | SA_NODEFER)

HOOK(int, sigprocmask, int how, const sigset_t* set, sigset_t* previous) {
  sigset_t copy;
  return NEXT(sigprocmask)(how, how == SIG_UNBLOCK ? set : without_trap(set, copy), previous);
}

HOOK(int, pthread_sigmask, int how, const sigset_t* set, sigset_t* previous) {
  sigset_t copy;
  return NEXT(pthread_sigmask)(how, how == SIG_UNBLOCK ? set : without_trap(set, copy), previous);
}

HOOK(int, pthread_attr_setsigmask_np, pthread_attr_t* attributes, const sigset_t* set) {
  sigset_t copy;
  return NEXT(pthread_attr_setsigmask_np)(attributes, without_trap(set, copy));
}

HOOK(int, sigsuspend, const sigset_t* set) {
  sigset_t copy;
  return NEXT(sigsuspend)(without_trap(set, copy));
}

}  // namespace presil::preload
