#include "sim/mlu/compiler/jobs.h"

#include <fcntl.h>
#include <fmt/ranges.h>

#include <cstring>
#include <deque>
#include <thread>

#include "util/os/error.h"
#include "util/os/files.h"
#include "util/os/process.h"

namespace presil::cc {

std::string Jobs::temporary(const std::string& extension) {
  return folder_.path / (std::to_string(names_++) + extension);
}

void Jobs::run(const std::vector<std::vector<std::string>>& commands) {
  struct Running {
    pid_t process;
    std::string log;
  };
  std::deque<Running> running;
  bool failed = false;
  std::string last;
  const auto finish_oldest = [&] {
    const int status = wait_for(running.front().process);
    const std::string messages = read_file(running.front().log);
    running.pop_front();
    if (!failed && printed_.insert(messages).second) fmt::print(stderr, "{}", messages);
    if (!failed && status > 128)
      fmt::print(stderr, "presil cc: clang ended with signal {}\n", status - 128);
    if (!failed) last = messages;
    failed |= status != 0;
  };

  for (const std::vector<std::string>& command : commands) {
    if (running.size() >= std::max(1U, std::thread::hardware_concurrency())) finish_oldest();
    if (failed) break;
    if (verbose_) fmt::print(stderr, "{}\n", fmt::join(command, " "));
    const std::string log = temporary(".log");
    const Descriptor file(open(log.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    running.push_back({spawn({.argv = command, .stdio = {-1, -1, file.get()}}), log});
  }
  while (!running.empty()) finish_oldest();
  if (failed) throw CommandFailed{last};
}

}  // namespace presil::cc
