// presil-board: the board of one run, shared by all of its processes. `presil run` starts it.
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "sim/board/crashes/design_crash.h"
#include "sim/board/server/server.h"
#include "util/os/error.h"
#include "util/os/process_tree.h"
#include "util/os/shared_segment.h"

namespace presil::fpga {
namespace {

// If `presil run` is killed, nobody else is left to end the run's processes. Each has the link's
// name in its environment, wherever it has gone in the tree of processes.
void end_all_after_presil(link::Link& link, const std::string& environment_entry,
                          const std::string& root_folder) {
  pthread_mutex_lock(&link.run_alive);
  pthread_mutex_unlock(&link.run_alive);
  constexpr int max_rounds = 100;  // a process may fork just before it is killed
  for (int round = 0; round < max_rounds; ++round) {
    std::vector<pid_t> processes = processes_with(environment_entry);
    std::erase(processes, getpid());
    if (processes.empty()) break;
    for (const pid_t process : processes) kill(process, SIGKILL);
  }
  std::error_code ignored;
  if (!root_folder.empty()) std::filesystem::remove_all(root_folder, ignored);
  _exit(exit_own_failure);
}

Server::Outcome serve(link::Link& link, Reporter& reporter) {
  Server server(link, reporter);
  const DesignCrashReport crashes(reporter,
                                  [&] { return server.origin().labelled("the program was"); });
  return server.serve();
}

}  // namespace
}  // namespace presil::fpga

int main(int /*argc*/, char** argv) {
  using namespace presil;
  // It is not in the terminal's foreground, and a design's output may go to a closed pipe.
  std::signal(SIGTTOU, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
  Reporter& reporter = Reporter::instance();
  const char* name = std::getenv(link::variable);
  if (!reporter.under_run() || name == nullptr) reporter.fail("this is a part of `presil run`");
  try {
    // It is never detached, since the other thread waits in it.
    const auto* segment = new SharedSegment(SharedSegment::attach(std::stoi(name)));
    link::Link& link = *static_cast<link::Link*>(segment->data());
    const std::string entry = fmt::format("{}={}", link::variable, name);
    std::thread(fpga::end_all_after_presil, std::ref(link), entry,
                reporter.settings().soc.root_folder)
        .detach();
    if (fpga::serve(link, reporter) == fpga::Server::Outcome::stopped) return 0;
    std::fflush(nullptr);
    execv("/proc/self/exe", argv);
    throw Error("cannot start a new board: {}", std::strerror(errno));
  } catch (const std::exception& error) {
    reporter.fail(error.what());
  }
}
