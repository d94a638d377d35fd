// The one file of the kernel driver that programs read to choose a card:
// /proc/driver/cambricon/mlus/ADDRESS/exclusive_mode, which holds 0 or 1. No other process can use
// this one's simulated card, so the mode changes nothing, and is only remembered.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdarg>
#include <string>

#include "cnrt.h"

namespace {

bool is_mode_file(const char* path) {
  constexpr std::string_view folder = "/proc/driver/cambricon/mlus/";
  if (path == nullptr || !std::string_view(path).starts_with(folder)) return false;
  std::array<char, 32> address{};
  cnrtDeviceGetPCIBusId(address.data(), address.size(), 0);
  return path + folder.size() == std::string(address.data()) + "/exclusive_mode";
}

// Each caller opens one file in memory anew, and so gets a position of its own.
int open_mode_file(int flags) {
  static const int file = [] {
    const int made = memfd_create("exclusive_mode", MFD_CLOEXEC);
    return made >= 0 && write(made, "0\n", 2) == 2 ? made : -1;
  }();
  if (file < 0) {
    errno = EIO;
    return -1;
  }
  const std::string path = "/proc/self/fd/" + std::to_string(file);
  return openat(AT_FDCWD, path.c_str(), flags & ~(O_CREAT | O_NOFOLLOW));
}

}  // namespace

// The C library's headers may define open() inline, so this has another name in C++.
extern "C" int presil_open(const char* path, int flags, ...) __asm__("open");
extern "C" [[gnu::alias("open")]] int presil_open64(const char* path, int flags,
                                                    ...) __asm__("open64");

int presil_open(const char* path, int flags, ...) {
  if (is_mode_file(path)) return open_mode_file(flags);
  mode_t mode = 0;
  if ((flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE) {
    va_list arguments;
    va_start(arguments, flags);
    mode = va_arg(arguments, mode_t);
    va_end(arguments);
  }
  return openat(AT_FDCWD, path, flags, mode);
}
