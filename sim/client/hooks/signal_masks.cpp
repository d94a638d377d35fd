// Every way to block signals. None may block SIGSEGV, or a register access would kill the process.
// poll.cpp and epoll.cpp have the waits that take a mask.
#include <pthread.h>
#include <ucontext.h>

#include <array>
#include <ctime>
#include <utility>

#include "sim/client/environment.h"
#include "sim/client/hooks/hook.h"
#include "sim/client/signals.h"

namespace presil::client {
namespace {

// A timer's thread starts with every signal blocked. The timer's value is the program's, so each
// function that a timer calls gets a wrapper of its own.
using Notify = void (*)(sigval);
constexpr std::size_t max_timer_functions = 128;
constinit std::array<std::atomic<Notify>, max_timer_functions> timer_functions{};

template <std::size_t Index>
void call_timer_function(sigval value) {
  unblock_traps();
  timer_functions[Index].load()(value);
}

template <std::size_t... Index>
constexpr std::array<Notify, sizeof...(Index)> make_wrappers(std::index_sequence<Index...>) {
  return {call_timer_function<Index>...};
}

Notify wrapper_of(Notify function) {
  static constexpr auto wrappers = make_wrappers(std::make_index_sequence<max_timer_functions>());
  for (std::size_t i = 0; i < wrappers.size(); ++i) {
    Notify held = nullptr;
    if (timer_functions[i].compare_exchange_strong(held, function) || held == function) {
      return wrappers[i];
    }
  }
  give_up("the program's timers call more than 128 different functions", "");
}

constexpr int old_trap_bit = 1 << (SIGSEGV - 1);

}  // namespace

#define HOOK_MASK(name)                                                                   \
  HOOK(int, name, int how, const sigset_t* set, sigset_t* previous) {                     \
    sigset_t copy;                                                                        \
    return NEXT(name)(how, how == SIG_UNBLOCK ? set : without_trap(set, copy), previous); \
  }
HOOK_MASK(sigprocmask)
HOOK_MASK(pthread_sigmask)

HOOK(int, sigblock, int mask) { return NEXT(sigblock)(mask & ~old_trap_bit); }
HOOK(int, sigsetmask, int mask) { return NEXT(sigsetmask)(mask & ~old_trap_bit); }
HOOK(int, sighold, int signal) { return signal == SIGSEGV ? 0 : NEXT(sighold)(signal); }

HOOK(int, pthread_attr_setsigmask_np, pthread_attr_t* attributes, const sigset_t* set) {
  sigset_t copy;
  return NEXT(pthread_attr_setsigmask_np)(attributes, without_trap(set, copy));
}

HOOK(int, sigsuspend, const sigset_t* set) {
  sigset_t copy;
  return NEXT(sigsuspend)(without_trap(set, copy));
}

// The C library's function saves its caller's registers, so these must leave no frame of their own.
HOOK(int, swapcontext, ucontext_t* from, ucontext_t* to) {
  sigdelset(&to->uc_sigmask, SIGSEGV);
  [[clang::musttail]] return NEXT(swapcontext)(from, to);
}

HOOK(int, setcontext, ucontext_t* to) {
  sigdelset(&to->uc_sigmask, SIGSEGV);
  [[clang::musttail]] return NEXT(setcontext)(to);
}

HOOK(int, timer_create, clockid_t clock, sigevent* event, timer_t* timer) {
  if (event == nullptr || event->sigev_notify != SIGEV_THREAD) {
    return NEXT(timer_create)(clock, event, timer);
  }
  sigevent wrapped = *event;
  wrapped.sigev_notify_function = wrapper_of(event->sigev_notify_function);
  return NEXT(timer_create)(clock, &wrapped, timer);
}

}  // namespace presil::client
