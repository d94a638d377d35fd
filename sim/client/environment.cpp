#include "sim/client/environment.h"

#include <dlfcn.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "sim/client/signals.h"

#ifdef PRESIL_SANITIZER_RUNTIME
// The program may be anyone's.
extern "C" [[gnu::visibility("default"), clang::disable_sanitizer_instrumentation]] const char*
__asan_default_options() {
  return "detect_leaks=0";
}
#endif

namespace presil::client {
namespace {

constinit Environment the_environment;
constinit bool has_read_environment = false;
constinit std::atomic<link::Link*> the_link = nullptr;

template <std::size_t Size>
void keep(std::array<char, Size>& to, const char* text) {
  if (text != nullptr) std::strncpy(to.data(), text, Size - 1);
}

pid_t run_pid() {
  const char* colon = std::strchr(environment().link.data(), ':');
  return colon != nullptr ? static_cast<pid_t>(std::strtol(colon + 1, nullptr, 10)) : 0;
}

link::Link* attach_link() {
  if (run_pid() == 0) return nullptr;
  const int segment = static_cast<int>(std::strtol(environment().link.data(), nullptr, 10));
  shmid_ds status{};
  if (shmctl(segment, IPC_STAT, &status) != 0 || status.shm_segsz != sizeof(link::Link)) {
    return nullptr;
  }
  void* memory = shmat(segment, nullptr, 0);
  if (reinterpret_cast<std::intptr_t>(memory) == -1) return nullptr;
  auto* link = static_cast<link::Link*>(memory);
  if (link->run_pid == run_pid()) return link;
  shmdt(memory);
  return nullptr;
}

[[gnu::constructor]] void start() {
  unblock_traps();
  if (run_pid() == 0) return;
  // Now, since the program may change its user before it opens a node.
  find_link();
  if (run_pid() == getppid()) prctl(PR_SET_PDEATHSIG, SIGKILL);
  // To tell a hang, the board reads in /proc what each thread of the run is waiting for.
  prctl(PR_SET_PTRACER, run_pid());
  errno = 0;
}

}  // namespace

// Another library's constructor may open a node before start() has run.
const Environment& environment() {
  if (has_read_environment || environ == nullptr) return the_environment;
  keep(the_environment.session, std::getenv(session_variable));
  keep(the_environment.link, std::getenv(link::variable));
  if (Dl_info self; dladdr(&the_environment, &self) != 0) {
    keep(the_environment.library, self.dli_fname);
  }
  has_read_environment = true;
  return the_environment;
}

link::Link* find_link() {
  if (the_link == nullptr) the_link = attach_link();
  return the_link;
}

bool is_name_of_unreachable_node(const char* name) {
  const std::size_t length = std::strlen(name);
  const char* colon = std::strchr(environment().link.data(), ':');
  while (colon != nullptr && (colon = std::strchr(colon + 1, ':')) != nullptr) {
    if (std::strncmp(colon + 1, name, length) == 0 && colon[1 + length] == ':') return true;
  }
  return false;
}

void give_up_on_link() {
  give_up("cannot reach the board",
          "`presil run` must still be running, as the same user and in the same IPC namespace");
}

void give_up(const char* what, const char* cause) {
  constexpr int own_failure = 125;
  dprintf(STDERR_FILENO, "presil: %s%s%s\n", what, *cause != 0 ? ": " : "", cause);
  _exit(own_failure);
}

}  // namespace presil::client
