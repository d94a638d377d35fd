#include "util/native/mapped_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace presil {
namespace {

// Calls visit(line) for each line of the file, until that returns false.
template <typename Visit>
void for_each_line(int fd, Visit visit) {
  std::array<char, 2 * PATH_MAX> line{};
  std::size_t length = 0;
  std::array<char, 4096> block{};
  for (ssize_t got = 0; (got = read(fd, block.data(), block.size())) > 0;) {
    for (ssize_t i = 0; i < got; ++i) {
      if (block[i] != '\n') {
        if (length + 1 < line.size()) line[length++] = block[i];
        continue;
      }
      line[length] = 0;
      length = 0;
      if (!visit(line.data())) return;
    }
  }
}

}  // namespace

std::optional<MappedFile> file_mapped_at(pid_t process, std::uint64_t address) {
  std::array<char, 32> name{};
  std::snprintf(name.data(), name.size(), "/proc/%d/maps", process);
  const int fd = open(name.data(), O_RDONLY | O_CLOEXEC);
  if (fd < 0) return std::nullopt;
  std::optional<MappedFile> found;
  std::uint64_t load_address = 0;
  // Each line is "BEGIN-END PERMISSIONS OFFSET DEVICE INODE PATH".
  for_each_line(fd, [&](char* line) {
    char* rest = nullptr;
    const std::uint64_t begin = std::strtoull(line, &rest, 16);
    const std::uint64_t end = std::strtoull(rest + 1, &rest, 16);
    const std::uint64_t offset = std::strtoull(rest + std::strlen(" rwxp "), &rest, 16);
    const char* path = std::strchr(rest, '/');
    if (offset == 0) load_address = begin;
    if (address < begin || address >= end || path == nullptr) return true;
    found = {.file_offset = offset + address - begin, .load_address = load_address};
    std::strncpy(found->path.data(), path, found->path.size() - 1);
    return false;
  });
  close(fd);
  return found;
}

}  // namespace presil
