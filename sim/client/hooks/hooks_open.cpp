// Every way to open or look at a device node by its path.
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "sim/client/hooks/hook.h"
#include "sim/client/hooks/nodes.h"

namespace presil::preload {
namespace {

template <typename Otherwise>
int open_at(int folder, const char* path, int flags, Otherwise otherwise) {
  const auto node = node_at(folder, path);
  return node ? static_cast<int>(with_errno(open_node(*node, flags))) : otherwise();
}

template <typename Otherwise>
FILE* open_stream(const char* path, const char* mode, Otherwise otherwise) {
  const auto node = node_at(AT_FDCWD, path);
  if (!node) return otherwise();
  const long fd = with_errno(open_node(*node, std::strchr(mode, 'e') != nullptr ? O_CLOEXEC : 0));
  return fd < 0 ? nullptr : fdopen(static_cast<int>(fd), mode);
}

// To stat and access, a node of the board is a character device that anyone may use.
const char* stand_in(int folder, const char* path) {
  const auto node = node_at(folder, path);
  return node && find_node(*node) == 0 ? "/dev/null" : path;
}

}  // namespace

// On x86-64 a variadic argument arrives as a named one does, and passing on a stale `mode` is
// harmless; the fortified forms take none.
#define HOOK_OPEN(name)                                                                   \
  HOOK(int, name, const char* path, int flags, mode_t mode) {                             \
    return open_at(AT_FDCWD, path, flags, [&] { return NEXT(name)(path, flags, mode); }); \
  }
HOOK_OPEN(open)
HOOK_OPEN(open64)
HOOK_OPEN(__open)
HOOK_OPEN(__open64)
HOOK_OPEN(__open_2)
HOOK_OPEN(__open64_2)

#define HOOK_OPENAT(name)                                                                       \
  HOOK(int, name, int folder, const char* path, int flags, mode_t mode) {                       \
    return open_at(folder, path, flags, [&] { return NEXT(name)(folder, path, flags, mode); }); \
  }
HOOK_OPENAT(openat)
HOOK_OPENAT(openat64)
HOOK_OPENAT(__openat_2)
HOOK_OPENAT(__openat64_2)

#define HOOK_CREAT(name)                                                       \
  HOOK(int, name, const char* path, mode_t mode) {                             \
    return open_at(AT_FDCWD, path, 0, [&] { return NEXT(name)(path, mode); }); \
  }
HOOK_CREAT(creat)
HOOK_CREAT(creat64)

#define HOOK_FOPEN(name)                                                    \
  HOOK(FILE*, name, const char* path, const char* mode) {                   \
    return open_stream(path, mode, [&] { return NEXT(name)(path, mode); }); \
  }
HOOK_FOPEN(fopen)
HOOK_FOPEN(fopen64)

// The arguments after the path pass through as machine words.
#define HOOK_PATH(name) \
  HOOK(int, name, const char* path, long a) { return NEXT(name)(stand_in(AT_FDCWD, path), a); }
HOOK_PATH(access)
HOOK_PATH(eaccess)
HOOK_PATH(euidaccess)
HOOK_PATH(stat)
HOOK_PATH(stat64)
HOOK_PATH(lstat)
HOOK_PATH(lstat64)

#define HOOK_PATH_AT(name)                                                \
  HOOK(int, name, int folder, const char* path, long a, long b, long c) { \
    return NEXT(name)(folder, stand_in(folder, path), a, b, c);           \
  }
HOOK_PATH_AT(faccessat)
HOOK_PATH_AT(fstatat)
HOOK_PATH_AT(fstatat64)
HOOK_PATH_AT(statx)

}  // namespace presil::preload
