// Register accesses under each kind of signal mask that blocks everything.
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include <atomic>
#include <csignal>
#include <ctime>
#include <functional>
#include <vector>

#include "driver.h"

namespace {

std::atomic<int> reads = 0;

void read_a_register() {
  static const Driver driver;
  if (driver[0x050] == 1) ++reads;
}

}  // namespace

CASE(timer_thread) {
  read_a_register();
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD;
  event.sigev_notify_function = [](sigval value) {
    REQUIRE(value.sival_int == 77);
    read_a_register();
  };
  event.sigev_value.sival_int = 77;
  timer_t timer{};
  const itimerspec soon{.it_value = {0, 1'000'000}};
  REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
  REQUIRE(timer_settime(timer, 0, &soon, nullptr) == 0);
  while (reads < 2) usleep(1000);
}

CASE(handler_under_the_mask_of_a_wait) {
  read_a_register();
  std::signal(SIGUSR1, [](int) { read_a_register(); });
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  sigset_t mask = all;
  sigdelset(&mask, SIGUSR1);
  epoll_event event{};
  const int epoll = epoll_create1(0);
  const std::vector<std::function<long()>> waits{
      [&] { return ppoll(nullptr, 0, nullptr, &mask); },
      [&] { return pselect(0, nullptr, nullptr, nullptr, nullptr, &mask); },
      [&] { return epoll_pwait(epoll, &event, 1, -1, &mask); },
      [&] { return sigsuspend(&mask); },
      [&] { return syscall(SYS_ppoll, nullptr, 0, nullptr, &mask, 8); },
      [&] { return syscall(SYS_rt_sigsuspend, &mask, 8); }};
  for (const auto& wait : waits) {
    const int before = reads;
    std::raise(SIGUSR1);
    REQUIRE(wait() == -1 && errno == EINTR && reads == before + 1);
  }
}

CASE(context_with_a_full_mask) {
  read_a_register();
  std::vector<char> stack(256 << 10);
  ucontext_t outer{};
  ucontext_t inner{};
  getcontext(&inner);
  inner.uc_stack = {.ss_sp = stack.data(), .ss_size = stack.size()};
  inner.uc_link = &outer;
  sigfillset(&inner.uc_sigmask);
  makecontext(&inner, read_a_register, 0);
  REQUIRE(swapcontext(&outer, &inner) == 0 && reads == 2);
}
