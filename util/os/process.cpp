#include "util/os/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <sstream>

#include "util/os/error.h"
#include "util/os/files.h"

namespace presil {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& string : strings) pointers.push_back(const_cast<char*>(string.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_of(const Command& command) {
  std::vector<std::string> entries;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    if (!command.environment.contains(name)) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : command.environment) {
    if (value) entries.push_back(name + "=" + *value);
  }
  return entries;
}

}  // namespace

std::filesystem::path find_in_path(const std::string& name) {
  const char* const list = std::getenv("PATH");
  std::istringstream folders(list != nullptr ? list : "/bin:/usr/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::filesystem::path path = std::filesystem::path(folder) / name;
    std::error_code ignored;
    if (is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0) return path;
  }
  return {};
}

pid_t spawn(const Command& command) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int fd = 0; fd < 3; ++fd) {
    if (command.stdio[fd] >= 0) posix_spawn_file_actions_adddup2(&actions, command.stdio[fd], fd);
  }
  if (!command.directory.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  const short group = command.own_process_group ? POSIX_SPAWN_SETPGROUP : 0;
  posix_spawnattr_setflags(&attributes, static_cast<short>(POSIX_SPAWN_SETSIGMASK | group));

  pid_t child = 0;
  const std::vector<std::string> environment = environment_of(command);
  const int cause = posix_spawnp(&child, command.argv.at(0).c_str(), &actions, &attributes,
                                 pointers_to(command.argv).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (cause != 0) throw Error("cannot run {}: {}", command.argv[0], std::strerror(cause));
  return child;
}

int shell_status(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

int wait_for(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw Error("cannot wait for process {}: {}", child, std::strerror(errno));
  }
  return shell_status(status);
}

Output capture(Command command, const std::string& input) {
  std::array<Descriptor, 3> files;
  for (int fd = 0; fd < 3; ++fd) {
    files[fd] = Descriptor(memfd_create("captured", MFD_CLOEXEC));
    command.stdio[fd] = files[fd].get();
    if (files[fd].get() < 0) throw Error("cannot capture output: {}", std::strerror(errno));
    if (fd > 0) fcntl(files[fd].get(), F_SETFL, O_APPEND);
  }
  write_all(files[0].get(), input);
  lseek(files[0].get(), 0, SEEK_SET);
  const int status = wait_for(spawn(command));
  const auto text = [&](int fd) {
    return read_file(fmt::format("/proc/self/fd/{}", files[fd].get()));
  };
  return {status, text(1), text(2)};
}

}  // namespace presil
