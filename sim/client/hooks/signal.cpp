// The program's signal actions, as signals.h describes them.
#include "sim/client/hooks/hook.h"
#include "sim/client/signals.h"

namespace presil::client {
namespace {

using Handler = void (*)(int);

Handler set_handler(int signal, Handler handler, unsigned flags, Handler (*real)(int, Handler)) {
  SignalAction action{};
  if (signal == SIGSEGV && traps_are_installed()) {
    action.sa_handler = handler;
    action.sa_flags = static_cast<int>(flags);
    return exchange_trap_action(&action).sa_handler;
  }
  action.sa_handler = real(signal, handler);
  keep_crash_handler(signal, &action);
  return action.sa_handler;
}

}  // namespace

HOOK(int, sigaction, int signal, const SignalAction* action, SignalAction* previous) {
  if (signal == SIGSEGV && traps_are_installed()) {
    const SignalAction earlier = exchange_trap_action(action);
    if (previous != nullptr) *previous = earlier;
    return 0;
  }
  SignalAction copy{};
  if (action != nullptr) {
    copy = *action;
    without_trap(&action->sa_mask, copy.sa_mask);
  }
  const int result = NEXT(sigaction)(signal, action != nullptr ? &copy : nullptr, previous);
  if (result == 0) keep_crash_handler(signal, previous);
  return result;
}

#define HOOK_SIGNAL(name, flags)                            \
  HOOK(Handler, name, int signal, Handler handler) {        \
    return set_handler(signal, handler, flags, NEXT(name)); \
  }
HOOK_SIGNAL(signal, SA_RESTART)
HOOK_SIGNAL(bsd_signal, SA_RESTART)
HOOK_SIGNAL(ssignal, SA_RESTART)
HOOK_SIGNAL(sigset, 0)
HOOK_SIGNAL(sysv_signal, SA_RESETHAND | SA_NODEFER)
HOOK_SIGNAL(__sysv_signal, SA_RESETHAND | SA_NODEFER)

}  // namespace presil::client
