#include "sim/cli/children.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <thread>

#include "util/os/process_tree.h"

namespace presil::cli {
namespace {
using namespace std::chrono_literals;

constexpr auto time_to_clean_up = 150ms;
constexpr auto time_to_die = 2s;  // a process in a wait for a dead disk never does

}  // namespace

Children::Children(std::function<pid_t()> symbolizer)
    : symbolizer_(std::move(symbolizer)), inherited_(children_of(getpid())) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void Children::reap() {
  int status = 0;
  for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
    for (Watched* watched : {&program, &board}) {
      if (ended == watched->id && !WIFSTOPPED(status)) watched->status = status;
    }
  }
}

std::vector<pid_t> Children::of_user() const {
  std::vector<pid_t> all;
  for (const pid_t child : children_of(getpid())) {
    const bool is_presils = (board.is_running() && child == board.id) || child == symbolizer_();
    if (is_presils || std::ranges::count(inherited_, child) != 0) continue;
    all.push_back(child);
    std::ranges::copy(descendants_of(child), std::back_inserter(all));
  }
  // Some kernels do not list children.
  if (all.empty() && program.is_running()) all.push_back(program.id);
  return all;
}

// A parent comes first, so a shell does not go on to its next command.
void Children::signal_users(int signal) const {
  for (const pid_t process : of_user()) kill(process, signal);
}

void Children::await_or_kill_users() {
  const auto start = std::chrono::steady_clock::now();
  for (reap(); !of_user().empty(); reap()) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited > time_to_die) return;
    if (waited > time_to_clean_up) signal_users(SIGKILL);
    std::this_thread::sleep_for(1ms);
  }
}

}  // namespace presil::cli
