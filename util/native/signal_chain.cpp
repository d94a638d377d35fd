#include "util/native/signal_chain.h"

#include <pthread.h>
#include <ucontext.h>
#include <unistd.h>

namespace presil {

bool has_handler(const struct sigaction& action) {
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

bool is_fatal(const struct sigaction& action, const siginfo_t& info) {
  return action.sa_handler == SIG_DFL || (action.sa_handler == SIG_IGN && !was_sent(info));
}

void die_of(const siginfo_t& info) {
  const struct sigaction by_default{};
  __sigaction(info.si_signo, &by_default, nullptr);
  if (was_sent(info)) tgkill(getpid(), gettid(), info.si_signo);
}

void pass_on(const struct sigaction& action, siginfo_t* info, void* context) {
  if (is_fatal(action, *info)) return die_of(*info);
  if (!has_handler(action)) return;
  sigset_t mask;
  sigemptyset(&mask);
  const sigset_t& interrupted_mask = static_cast<ucontext_t*>(context)->uc_sigmask;
  for (int signal = 1; signal < NSIG; ++signal) {
    const bool blocked =
        sigismember(&interrupted_mask, signal) == 1 || sigismember(&action.sa_mask, signal) == 1;
    if (blocked) sigaddset(&mask, signal);
  }
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(info->si_signo, info, context);
  } else {
    action.sa_handler(info->si_signo);
  }
}

}  // namespace presil
