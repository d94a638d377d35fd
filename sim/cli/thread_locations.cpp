#include "sim/cli/thread_locations.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/user.h>

#include <fstream>
#include <optional>
#include <thread>

#include "util/native/mapped_file.h"
#include "util/os/process_tree.h"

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
  const std::optional<MappedFile> file = file_mapped_at(process, address);
  if (!file) return std::nullopt;
  Elf64_Ehdr header{};
  std::ifstream(file->path.data()).read(reinterpret_cast<char*>(&header), sizeof header);
  const std::uint64_t bias = header.e_type == ET_EXEC ? 0 : file->load_address;
  return Frame{.module = file->path.data(), .offset = address - bias};
}

}  // namespace

std::vector<Frame> thread_locations(pid_t process) {
  std::vector<Frame> frames;
  for (const pid_t thread : threads_of(process)) {
    const std::optional<std::uint64_t> address = address_of(thread);
    if (const auto frame = address ? frame_at(process, *address) : std::nullopt) {
      frames.push_back(*frame);
    }
  }
  return frames;
}

}  // namespace presil::cli
