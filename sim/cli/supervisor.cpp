#include "sim/cli/supervisor.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <optional>
#include <thread>

#include "sim/cli/thread_locations.h"

namespace presil::cli {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

sem_t* wake = nullptr;
std::atomic<int> signal_to_forward = 0;
std::atomic<bool> out_of_time = false;

void on_signal(int signal, siginfo_t* info, void* /*context*/) {
  // What the terminal sends reaches the program by itself.
  const bool sent_to_us = info->si_code <= 0;
  if (signal == SIGALRM) {
    out_of_time = true;
  } else if (signal != SIGCHLD && signal != SIGPIPE && sent_to_us) {
    signal_to_forward = signal;
  }
  if (wake != nullptr) sem_post(wake);
}

void catch_signals() {
  for (const int signal :
       {SIGALRM, SIGCHLD, SIGPIPE, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN && signal != SIGCHLD && signal != SIGALRM)
      continue;  // as under nohup
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

// False if nothing has happened.
bool wait_a_while() {
  timespec deadline{};
  clock_gettime(CLOCK_MONOTONIC, &deadline);
  ++deadline.tv_sec;
  return sem_clockwait(wake, CLOCK_MONOTONIC, &deadline) == 0 || errno != ETIMEDOUT;
}

void signal_descendants(pid_t parent, int signal) {
  std::error_code ignored;
  for (fs::directory_iterator task(fmt::format("/proc/{}/task", parent), ignored);
       task != fs::directory_iterator(); task.increment(ignored)) {
    std::ifstream children(task->path() / "children");
    for (pid_t child = 0; children >> child;) {
      signal_descendants(child, signal);
      kill(child, signal);
    }
  }
}

class Children {
 public:
  explicit Children(pid_t program) : program_(program) {}

  // Collects those that have ended. False once none is left.
  bool reap() {
    int status = 0;
    pid_t ended = 0;
    while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
      if (ended == program_ && !WIFSTOPPED(status)) status_ = status;
    }
    return ended == 0;
  }

  // A script gets a moment to clean up.
  void end_all() {
    for (const int signal : {SIGTERM, SIGKILL}) {
      signal_descendants(getpid(), signal);
      if (!status_) kill(program_, signal);
      for (int i = 0; i < 150 && reap(); ++i) std::this_thread::sleep_for(1ms);
    }
  }

  [[nodiscard]] std::optional<int> status() const { return status_; }

 private:
  pid_t program_;
  std::optional<int> status_;
};

}  // namespace

Ending supervise(const Command& command, SharedLog& log, Collector& collector, bool may_end,
                 double seconds) {
  wake = &log.header().wake;
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  catch_signals();
  const pid_t program = spawn(command);
  Children children(program);
  const auto microseconds = static_cast<std::int64_t>(seconds * 1e6);
  const itimerval limit{.it_value = {microseconds / 1'000'000, microseconds % 1'000'000}};
  setitimer(ITIMER_REAL, &limit, nullptr);
  bool ended_for_time = false;
  std::string places;
  while (!children.status()) {
    if (!wait_a_while()) collector.idle();
    if (const int signal = signal_to_forward.exchange(0)) kill(program, signal);
    children.reap();
    collector.drain();
    ended_for_time = out_of_time && !children.status() && may_end;
    if (ended_for_time) {
      for (const Frame& frame : thread_locations(program)) places += collector.place_text(frame);
    }
    if (ended_for_time || (collector.ended() && may_end)) {
      children.end_all();
      collector.drain();
      break;
    }
  }
  wake = nullptr;
  return {children.status().value_or(0), ended_for_time, places};
}

}  // namespace presil::cli
