#include "sim/regress/pool.h"

#include <poll.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

namespace presil::regress {
namespace {

constexpr auto ending_signals = std::to_array({SIGINT, SIGTERM, SIGHUP});

std::atomic<int> caught = 0;
int wake = -1;  // stays readable once a signal has come
std::mutex children_lock;
std::set<pid_t> children;

void on_signal(int signal) {
  caught = signal;
  eventfd_write(wake, 1);
}

// SIGALRM tells presil that its time is up: it ends all of the program's processes.
void end_children() {
  pollfd signalled{wake, POLLIN, 0};
  while (caught == 0) poll(&signalled, 1, -1);
  const std::scoped_lock lock(children_lock);
  for (const pid_t child : children) kill(child, SIGALRM);
}

}  // namespace

void catch_interrupts() {
  wake = eventfd(0, EFD_CLOEXEC);
  for (const int signal : ending_signals) {
    if (std::signal(signal, on_signal) == SIG_IGN) std::signal(signal, SIG_IGN);  // as under nohup
  }
  std::thread(end_children).detach();
}

void pause(int milliseconds) {
  pollfd signalled{wake, POLLIN, 0};
  poll(&signalled, 1, milliseconds);
  if (caught != 0) throw Interrupted{caught};
}

int run_presil(const Command& command) {
  pause(0);
  const pid_t child = spawn(command);
  {
    const std::scoped_lock lock(children_lock);
    children.insert(child);
    if (caught != 0) kill(child, SIGALRM);
  }
  // Its number stays taken until it is off the list.
  siginfo_t ignored;
  while (waitid(P_PID, child, &ignored, WEXITED | WNOWAIT) != 0 && errno == EINTR) continue;
  {
    const std::scoped_lock lock(children_lock);
    children.erase(child);
  }
  const int status = wait_for(child);
  // A signal to all of a job's processes may reach this one last.
  pause(std::ranges::count(ending_signals, status - 128) != 0 ? 500 : 0);
  return status;
}

unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void in_parallel(std::size_t count, unsigned threads,
                 const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::exception_ptr failure;
  std::once_flag first;
  std::vector<std::jthread> workers(std::min<std::size_t>(threads, count));
  for (std::jthread& worker : workers) {
    worker = std::jthread([&] {
      try {
        for (std::size_t i = next++; i < count; i = next++) work(i);
      } catch (...) {
        next = count;
        std::call_once(first, [&] { failure = std::current_exception(); });
      }
    });
  }
  workers.clear();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace presil::regress
