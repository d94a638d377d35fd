#include "sim/cli/supervisor.h"

#include <fmt/core.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <optional>

#include "sim/cli/children.h"
#include "sim/cli/thread_locations.h"
#include "util/os/error.h"
#include "util/os/process_tree.h"

namespace presil::cli {
namespace {
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto quiet_wait_for_background = 2s;
// In a run that is cut short. A design may be in an endless loop.
constexpr auto time_for_board_to_stop = 2s;

sem_t* wake = nullptr;
std::atomic<int> signal_to_forward = 0;
std::atomic<int> interrupt = 0;  // the latest signal that asks for an end
std::atomic<bool> out_of_time = false;

bool asks_for_end(int signal) {
  return signal == SIGHUP || signal == SIGINT || signal == SIGQUIT || signal == SIGTERM;
}

void on_signal(int signal, siginfo_t* info, void* /*context*/) {
  // What the terminal sends reaches the program by itself.
  const bool sent_to_us = info->si_code <= 0;
  if (asks_for_end(signal)) interrupt = signal;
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

void set_time_limit(double seconds) {
  const auto microseconds = static_cast<std::int64_t>(seconds * 1e6);
  const itimerval limit{.it_value = {microseconds / 1'000'000, microseconds % 1'000'000}};
  setitimer(ITIMER_REAL, &limit, nullptr);
}

// False if nothing has happened.
bool wait_a_while() {
  timespec deadline{};
  clock_gettime(CLOCK_MONOTONIC, &deadline);
  ++deadline.tv_sec;
  return sem_clockwait(wake, CLOCK_MONOTONIC, &deadline) == 0 || errno != ETIMEDOUT;
}

class Supervisor {
 public:
  Supervisor(Collector& collector, const Supervision& how)
      : collector_(collector),
        how_(how),
        children_([&collector] { return collector.symbolizer_process(); }) {}

  Ending run(const Command& command, const std::string& session_path) {
    if (how_.board != nullptr) children_.board.id = how_.board->start(session_path);
    try {
      children_.program.id = spawn(command);
    } catch (const Error&) {
      stop_board(true);
      throw;
    }
    set_time_limit(how_.seconds);
    const bool is_complete = await_program() && await_background();
    if (!is_complete) end_users_processes();
    stop_board(!is_complete);
    ending_.wait_status = children_.program.status.value_or(0);
    return ending_;
  }

 private:
  void wait_and_collect() {
    if (!wait_a_while()) collector_.idle();
    children_.reap();
    collector_.drain();
    if (how_.board == nullptr) return;
    if (how_.board->was_missed()) collector_.mark_failed();
    report_boards_crash();
    // A debugger stays, and the program that it runs ends at its next use of the board.
    if (collector_.ended() && !how_.may_end) turn_processes_away();
  }

  void report_boards_crash() {
    const std::optional<int> status = children_.board.status;
    if (!status || collector_.ended() || (board_may_end_ && *status == 0)) return;
    if (board_was_killed_) return;
    const std::string how = WIFSIGNALED(*status) ? fmt::format("signal {} ({})", WTERMSIG(*status),
                                                               strsignal(WTERMSIG(*status)))
                                                 : fmt::format("status {}", WEXITSTATUS(*status));
    collector_.fail(fmt::format(
        "the board's process has crashed or was killed, with {}; this is no fault of the program's",
        how));
  }

  void turn_processes_away() {
    if (how_.board == nullptr || !collector_.ended()) return;
    how_.board->turn_processes_away(collector_.failed() ? exit_own_failure : exit_after_finding);
  }

  void note_time_limit() {
    ending_.out_of_time = true;
    for (const pid_t process : children_.of_user()) {
      for (const Frame& frame : thread_locations(process)) {
        ending_.places += collector_.place_text(frame);
      }
    }
  }

  // Each of these two returns false if the run must be cut short.
  bool await_program() {
    while (children_.program.is_running()) {
      if (how_.may_end && collector_.ended()) return false;
      if (how_.may_end && out_of_time) {
        note_time_limit();
        return false;
      }
      // A process that waits for the board takes no signal.
      if (how_.may_end && interrupt != 0 && how_.board != nullptr &&
          how_.board->has_worked_for(time_for_board_to_stop)) {
        ending_.interrupted_by = interrupt;
        return false;
      }
      wait_and_collect();
      const int signal = signal_to_forward.exchange(0);
      if (signal != 0 && children_.program.is_running()) kill(children_.program.id, signal);
    }
    return !WIFSIGNALED(children_.program.status.value_or(0));
  }

  bool await_background() {
    if (!how_.may_end) interrupt = 0;  // those were for the debugger
    std::optional<Clock::time_point> say_at = Clock::now() + quiet_wait_for_background;
    for (std::vector<pid_t> left; !(left = children_.of_user()).empty(); wait_and_collect()) {
      if (collector_.ended()) return false;
      if (out_of_time) {
        note_time_limit();
        return false;
      }
      if (interrupt != 0) {
        ending_.interrupted_by = interrupt;
        return false;
      }
      if (!say_at || Clock::now() < *say_at) continue;
      say_at.reset();
      write_all(STDERR_FILENO,
                fmt::format("presil: note: the command has ended, and the run waits for {} (pid "
                            "{}), which it left running\n",
                            program_of(left[0]), left[0]));
    }
    return true;
  }

  // A process that waits for the board has its signals blocked, so it gets to flush its output.
  void end_users_processes() {
    children_.signal_users(SIGTERM);
    turn_processes_away();
    children_.await_or_kill_users();
    collector_.drain();
  }

  void stop_board(bool is_urgent) {
    if (!children_.board.is_running()) return;
    board_may_end_ = true;
    how_.board->ask_to_stop(ending_.out_of_time);
    const auto deadline = Clock::now() + time_for_board_to_stop;
    while (children_.board.is_running()) {
      if ((is_urgent || out_of_time || interrupt != 0) && Clock::now() > deadline) {
        kill_board(is_urgent);
      }
      if (board_was_killed_ && Clock::now() > deadline + time_for_board_to_stop)
        kill(children_.board.id, SIGKILL);
      wait_and_collect();
    }
  }

  void kill_board(bool is_urgent) {
    if (std::exchange(board_was_killed_, true)) return;
    kill(children_.board.id, SIGXCPU);  // at which it says where a user's design is, and ends
    write_all(STDERR_FILENO, "presil: the board did not stop, so its last operation is lost\n");
    if (is_urgent) return;
    ending_.out_of_time = out_of_time;
    ending_.interrupted_by = interrupt;
  }

  Collector& collector_;
  const Supervision& how_;
  Children children_;
  Ending ending_;
  bool board_may_end_ = false;
  bool board_was_killed_ = false;
};

}  // namespace

Ending supervise(const Command& command, SharedLog& log, Collector& collector,
                 const Supervision& how) {
  wake = &log.header().wake;
  catch_signals();
  Ending ending = Supervisor(collector, how).run(command, log.path());
  wake = nullptr;
  return ending;
}

}  // namespace presil::cli
