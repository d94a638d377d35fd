#include "sim/client/program_kind.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <cstdint>
#include <cstring>

#include "sim/client/x86_64/system_call.h"

namespace presil::client {
namespace {

template <typename T>
bool read_at(long fd, std::uint64_t offset, T& value) {
  return kernel(SYS_pread64, fd, &value, sizeof value, offset) == sizeof value;
}

bool contains(long fd, std::size_t size, const char* text) {
  const long image = kernel(SYS_mmap, nullptr, size, PROT_READ, MAP_PRIVATE, fd, 0);
  if (image < 0) return false;
  const bool found =
      memmem(reinterpret_cast<void*>(image), size, text, std::strlen(text)) != nullptr;
  kernel(SYS_munmap, image, size);
  return found;
}

ProgramKind kind_of_file(long fd, const char* node_name) {
  struct stat status{};
  Elf64_Ehdr header{};
  if (kernel(SYS_fstat, fd, &status) != 0 || !read_at(fd, 0, header) ||
      std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
    return ProgramKind::other;
  }
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64) {
    return ProgramKind::foreign;
  }
  if (((status.st_mode & S_ISUID) != 0 && status.st_uid != kernel(SYS_getuid)) ||
      ((status.st_mode & S_ISGID) != 0 && status.st_gid != kernel(SYS_getgid))) {
    return ProgramKind::set_id;
  }
  for (unsigned i = 0; i < header.e_phnum; ++i) {
    Elf64_Phdr segment{};
    if (!read_at(fd, header.e_phoff + i * sizeof segment, segment) || segment.p_type == PT_INTERP) {
      return ProgramKind::other;
    }
  }
  // The dynamic loader is static itself, and preloads into the program that it is given.
  if (contains(fd, status.st_size, "--inhibit-rpath")) return ProgramKind::other;
  return node_name != nullptr && contains(fd, status.st_size, node_name)
             ? ProgramKind::static_driver
             : ProgramKind::static_binary;
}

}  // namespace

ProgramKind kind_of_program(const char* path, const char* node_name) {
  const long fd = kernel(SYS_open, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0) return ProgramKind::other;
  const ProgramKind kind = kind_of_file(fd, node_name);
  kernel(SYS_close, fd);
  return kind;
}

}  // namespace presil::client
