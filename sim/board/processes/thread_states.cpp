#include "sim/board/processes/thread_states.h"

#include <fmt/core.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "sim/board/link/link.h"
#include "util/native/mapped_file.h"
#include "util/os/process_tree.h"

namespace presil::fpga {
namespace {
namespace fs = std::filesystem;

enum class Wait {
  none,           // it runs, sleeps for a time, or waits for something outside the run
  for_the_run,    // only another thread or process of the run can end it
  for_any_input,  // on several descriptors, or in a way that cannot be seen
};

using Arguments = std::array<std::uint64_t, 6>;

// The run's standard input is written from outside.
bool is_pipe_within_run(const fs::path& task, std::uint64_t fd) {
  std::error_code ignored;
  const fs::path file = fs::read_symlink(task / "fd" / std::to_string(fd), ignored);
  return file.native().starts_with("pipe:") && file != fs::read_symlink("/proc/self/fd/0", ignored);
}

// /proc does not show whether an alarm is set.
bool catches_alarms(const fs::path& task) {
  std::ifstream status(task / "status");
  std::string word;
  while (status >> word && word != "SigCgt:") continue;
  std::uint64_t caught = 0;
  status >> std::hex >> caught;
  return ((caught >> (SIGALRM - 1)) & 1) != 0;
}

// Such a thread is about to use the board.
bool is_links_lock(pid_t process, std::uint64_t address) {
  const std::optional<MappedFile> file = file_mapped_at(process, address);
  return file && std::string_view(file->path.data()).starts_with("/SYSV") &&
         file->file_offset == offsetof(link::Link, lock);
}

Wait wait_in(long call, const Arguments& arguments, pid_t process, const fs::path& task) {
  const auto unless_timed = [](bool is_timed, Wait wait) { return is_timed ? Wait::none : wait; };
  const auto has_milliseconds = [&](std::size_t index) {
    return static_cast<int>(arguments[index]) >= 0;
  };
  switch (call) {
    case SYS_pause:
    case SYS_rt_sigsuspend:
      return catches_alarms(task) ? Wait::for_any_input : Wait::for_the_run;
    case SYS_wait4:
    case SYS_waitid:
    case SYS_flock:
      return Wait::for_the_run;
    case SYS_futex:
      if (is_links_lock(process, arguments[0])) return Wait::none;
      return unless_timed(arguments[3] != 0, Wait::for_the_run);
    case SYS_rt_sigtimedwait:
      return unless_timed(arguments[2] != 0, Wait::for_the_run);
    case SYS_read:
      return is_pipe_within_run(task, arguments[0]) ? Wait::for_the_run : Wait::none;
    case SYS_poll:
      return unless_timed(has_milliseconds(2), Wait::for_any_input);
    case SYS_ppoll:
      return unless_timed(arguments[2] != 0, Wait::for_any_input);
    case SYS_select:
    case SYS_pselect6:
      return unless_timed(arguments[4] != 0, Wait::for_any_input);
    case SYS_epoll_wait:
    case SYS_epoll_pwait:
      return unless_timed(has_milliseconds(3), Wait::for_any_input);
    default:
      return call < 0 ? Wait::for_the_run : Wait::none;  // stopped, or ended
  }
}

Wait wait_of(pid_t process, pid_t thread) {
  const fs::path task = fmt::format("/proc/{}/task/{}", process, thread);
  std::ifstream file(task / "syscall");
  std::string word;
  if (!(file >> word)) return fs::exists(task) ? Wait::for_any_input : Wait::for_the_run;
  if (word == "running") return Wait::none;
  Arguments arguments{};
  for (std::uint64_t& argument : arguments) file >> std::hex >> argument;
  return wait_in(std::stol(word), arguments, process, task);
}

bool is_presils(pid_t process) {
  return process == getpid() || program_of(process).starts_with("presil-symboli");
}

}  // namespace

std::chrono::duration<double> cpu_time_of(pid_t thread) {
  std::string line;
  std::getline(std::ifstream(fmt::format("/proc/{0}/task/{0}/stat", thread)), line);
  // The thread's name ends at the last parenthesis, and 11 fields lie between it and the times.
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  std::string skipped;
  for (int i = 0; i < 11; ++i) fields >> skipped;
  double user_ticks = 0;
  double system_ticks = 0;
  fields >> user_ticks >> system_ticks;
  const auto ticks_per_second = static_cast<double>(sysconf(_SC_CLK_TCK));
  return std::chrono::duration<double>((user_ticks + system_ticks) / ticks_per_second);
}

bool any_thread_may_act(pid_t run_pid, const std::function<bool(pid_t)>& is_polling) {
  // A shell, make or debugger that waits for input is taken to wait for what it has started.
  const auto has_started_a_poller = [&](pid_t process) {
    return std::ranges::any_of(descendants_of(process), [&](pid_t descendant) {
      return std::ranges::any_of(threads_of(descendant), is_polling);
    });
  };
  for (const pid_t process : descendants_of(run_pid)) {
    if (is_presils(process)) continue;
    for (const pid_t thread : threads_of(process)) {
      if (is_polling(thread)) continue;
      const Wait wait = wait_of(process, thread);
      if (wait == Wait::none) return true;
      if (wait == Wait::for_any_input && !has_started_a_poller(process)) return true;
    }
  }
  return false;
}

}  // namespace presil::fpga
