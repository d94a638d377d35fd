// To stat, access and lseek, a node of the board is a character device that anyone may use.
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sim/client/environment.h"
#include "sim/client/hooks/calls.h"
#include "sim/client/hooks/hook.h"
#include "sim/client/nodes.h"
#include "sim/client/redirect.h"

namespace presil::client {
namespace {

constexpr const char* stand_in = "/dev/null";

// libuio finds a node by the number that sysfs gives for it.
long with_number_of(std::uint16_t node, struct stat* status, long result) {
  const std::uint32_t number = find_link()->nodes[node].number;
  if (result == 0 && status != nullptr && number != 0) status->st_rdev = number;
  return result;
}

struct stat* as_status(long argument) { return reinterpret_cast<struct stat*>(argument); }

}  // namespace

long look_at_path(int folder, const char* path, int flags, Real<const char*> real,
                  struct stat* status) {
  const bool means_descriptor = (flags & AT_EMPTY_PATH) != 0 && (path == nullptr || *path == 0);
  if (means_descriptor) {
    const std::optional<link::File> file = file_of(folder);
    return file ? with_number_of(file->node, status, real(stand_in)) : real(path);
  }
  if (const Redirected redirected(path); redirected.is_boards()) return real(redirected.path());
  std::optional<std::uint16_t> node = node_at(folder, path);
  if (node && is_attribute(*node)) return real(path);
  if (!node) {
    const long result = real(path);
    if (result == 0 || errno != ENOENT || (flags & AT_SYMLINK_NOFOLLOW) != 0) return result;
    node = node_behind_link(folder, path);
  }
  if (!node || !node_exists(*node)) return with_errno(-ENOENT);
  return with_number_of(*node, status, real(stand_in));
}

long look_at_descriptor(int fd, struct stat* status, Real<> real) {
  const long result = real();
  if (result != 0 || !S_ISSOCK(status->st_mode)) return result;
  const std::optional<link::File> file = file_of(fd);
  if (!file) return result;
  return with_number_of(file->node, status,
                        with_errno(kernel(SYS_newfstatat, AT_FDCWD, stand_in, status, 0)));
}

long seek(int fd, Real<> real) {
  const long result = real();
  return result == -1 && errno == ESPIPE && file_of(fd) ? 0 : result;
}

// The arguments after the path pass through as machine words.
#define HOOK_PATH(name, flags, status)                                                      \
  HOOK(int, name, const char* path, long a) {                                               \
    return as_int(look_at_path(                                                             \
        AT_FDCWD, path, flags, [&](const char* it) { return NEXT(name)(it, a); }, status)); \
  }
HOOK_PATH(access, 0, nullptr)
HOOK_PATH(eaccess, 0, nullptr)
HOOK_PATH(euidaccess, 0, nullptr)
HOOK_PATH(stat, 0, as_status(a))
HOOK_PATH(stat64, 0, as_status(a))
HOOK_PATH(lstat, AT_SYMLINK_NOFOLLOW, as_status(a))
HOOK_PATH(lstat64, AT_SYMLINK_NOFOLLOW, as_status(a))

// `ls -l` asks for these.
#define HOOK_ATTRIBUTES(name, flags)                                              \
  HOOK(long, name, const char* path, long a, long b, long c) {                    \
    return look_at_path(AT_FDCWD, path, flags,                                    \
                        [&](const char* it) { return NEXT(name)(it, a, b, c); }); \
  }
HOOK_ATTRIBUTES(getxattr, 0)
HOOK_ATTRIBUTES(listxattr, 0)
HOOK_ATTRIBUTES(lgetxattr, AT_SYMLINK_NOFOLLOW)
HOOK_ATTRIBUTES(llistxattr, AT_SYMLINK_NOFOLLOW)

#define HOOK_PATH_AT(name, flags, status)                                          \
  HOOK(int, name, int folder, const char* path, long a, long b, long c) {          \
    return as_int(look_at_path(                                                    \
        folder, path, static_cast<int>(flags),                                     \
        [&](const char* it) { return NEXT(name)(folder, it, a, b, c); }, status)); \
  }
HOOK_PATH_AT(faccessat, b, nullptr)
HOOK_PATH_AT(fstatat, b, as_status(a))
HOOK_PATH_AT(fstatat64, b, as_status(a))
HOOK_PATH_AT(statx, a, nullptr)

#define HOOK_FSTAT(name)                                                                   \
  HOOK(int, name, int fd, struct stat* status) {                                           \
    return as_int(look_at_descriptor(fd, status, [&] { return NEXT(name)(fd, status); })); \
  }
HOOK_FSTAT(fstat)
HOOK_FSTAT(fstat64)

// What a program calls if it was built with a C library before 2.33. x86-64 has one version of the
// structure.
#define HOOK_VERSIONED(suffix)                                                                     \
  HOOK(int, __xstat##suffix, int, const char* path, struct stat* status) {                         \
    return hook_stat(path, reinterpret_cast<long>(status));                                        \
  }                                                                                                \
  HOOK(int, __lxstat##suffix, int, const char* path, struct stat* status) {                        \
    return hook_lstat(path, reinterpret_cast<long>(status));                                       \
  }                                                                                                \
  HOOK(int, __fxstat##suffix, int, int fd, struct stat* status) { return hook_fstat(fd, status); } \
  HOOK(int, __fxstatat##suffix, int, int folder, const char* path, long status, int flags) {       \
    return hook_fstatat(folder, path, status, flags, 0);                                           \
  }
HOOK_VERSIONED()
HOOK_VERSIONED(64)

#define HOOK_SEEK(name)                                              \
  HOOK(off_t, name, int fd, off_t offset, int whence) {              \
    return seek(fd, [&] { return NEXT(name)(fd, offset, whence); }); \
  }
HOOK_SEEK(lseek)
HOOK_SEEK(lseek64)

}  // namespace presil::client
