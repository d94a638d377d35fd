#include "sim/cli/thread_locations.h"

#include <elf.h>
#include <fmt/core.h>
#include <sys/ptrace.h>
#include <sys/user.h>

#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <thread>

namespace presil::cli {
namespace {

// A thread that does not stop soon, as on a dead disk, is left to the kill that follows.
std::optional<std::uint64_t> address_of(pid_t thread) {
  if (ptrace(PTRACE_SEIZE, thread, 0, 0) != 0) return std::nullopt;
  ptrace(PTRACE_INTERRUPT, thread, 0, 0);
  for (int tries = 0; tries < 200; ++tries) {
    if (user_regs_struct registers{}; ptrace(PTRACE_GETREGS, thread, 0, &registers) == 0) {
      ptrace(PTRACE_DETACH, thread, 0, 0);
      return registers.rip;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return std::nullopt;
}

std::optional<Frame> frame_at(pid_t process, std::uint64_t address) {
  std::ifstream maps(fmt::format("/proc/{}/maps", process));
  std::uint64_t base = 0;
  for (std::string line; std::getline(maps, line);) {
    std::uint64_t begin = 0, end = 0, offset = 0;
    std::string ignored;
    std::istringstream fields(line);
    (fields >> std::hex >> begin).ignore() >> end >> ignored >> offset;
    if (offset == 0) base = begin;
    if (address < begin || address >= end || line.find('/') == std::string::npos) continue;
    const std::string module = line.substr(line.find('/'));
    Elf64_Ehdr header{};
    std::ifstream(module).read(reinterpret_cast<char*>(&header), sizeof header);
    return Frame{.module = module, .offset = header.e_type == ET_EXEC ? address : address - base};
  }
  return std::nullopt;
}

}  // namespace

std::vector<Frame> thread_locations(pid_t child) {
  std::vector<Frame> frames;
  std::error_code ignored;
  for (std::filesystem::directory_iterator task(fmt::format("/proc/{}/task", child), ignored), end;
       task != end; task.increment(ignored)) {
    const std::optional<std::uint64_t> address = address_of(std::stoi(task->path().filename()));
    if (const auto frame = address ? frame_at(child, *address) : std::nullopt) {
      frames.push_back(*frame);
    }
  }
  return frames;
}

}  // namespace presil::cli
