// Which file a process has mapped at an address, from /proc.
#pragma once

#include <sys/types.h>

#include <array>
#include <climits>
#include <cstdint>
#include <optional>

namespace presil {

struct MappedFile {
  std::array<char, PATH_MAX> path{};
  std::uint64_t file_offset = 0;   // of the address
  std::uint64_t load_address = 0;  // where the file's first byte is mapped
};

std::optional<MappedFile> file_mapped_at(pid_t process, std::uint64_t address);

}  // namespace presil
