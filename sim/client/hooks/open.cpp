// Every way to open a device node by its path.
#include <fcntl.h>

#include <cstdio>
#include <cstring>

#include "sim/client/hooks/calls.h"
#include "sim/client/hooks/hook.h"
#include "sim/client/nodes.h"

namespace presil::client {
namespace {

// A link to a node leads nowhere on the host. So only a path that is not found can be one, but a
// call that creates files must be kept from creating the node. Returns nothing if `real` has done
// the work, whose result is then in `result`.
std::optional<std::uint16_t> find_node(int folder, const char* path, int flags, Real<> real,
                                       long& result, long failure) {
  const bool creates = (flags & O_CREAT) != 0;
  const bool follows = (flags & O_NOFOLLOW) == 0 && !(creates && (flags & O_EXCL) != 0);
  if (const auto node = node_at(folder, path)) return node;
  if (follows && creates) {
    if (const auto node = node_behind_link(folder, path)) return node;
  }
  result = real();
  const bool is_missing = result == failure && errno == ENOENT;
  return follows && !creates && is_missing ? node_behind_link(folder, path) : std::nullopt;
}

int flags_of(const char* mode) {
  const bool reads = *mode == 'r';
  int flags = reads ? O_RDONLY : O_WRONLY;
  if (std::strchr(mode, '+') != nullptr) flags = O_RDWR;
  if (!reads) flags |= O_CREAT;
  if (std::strchr(mode, 'e') != nullptr) flags |= O_CLOEXEC;
  if (std::strchr(mode, 'x') != nullptr) flags |= O_EXCL;
  return flags;
}

FILE* open_stream(const char* path, const char* mode, Real<> real) {
  long stream = 0;
  const auto node = find_node(AT_FDCWD, path, flags_of(mode), real, stream, 0);
  if (!node) return reinterpret_cast<FILE*>(stream);
  const long fd = with_errno(open_node(*node, flags_of(mode)));
  return fd < 0 ? nullptr : fdopen(static_cast<int>(fd), mode);
}

}  // namespace

long open_path(int folder, const char* path, int flags, Real<> real) {
  long fd = -1;
  const auto node = find_node(folder, path, flags, real, fd, -1);
  return node ? with_errno(open_node(*node, flags)) : fd;
}

// On x86-64 a variadic argument arrives as a named one does, and passing on a stale `mode` is
// harmless; the fortified forms take none.
#define HOOK_OPEN(name)                                                                   \
  HOOK(int, name, const char* path, int flags, mode_t mode) {                             \
    return as_int(                                                                        \
        open_path(AT_FDCWD, path, flags, [&] { return NEXT(name)(path, flags, mode); })); \
  }
HOOK_OPEN(open)
HOOK_OPEN(open64)
HOOK_OPEN(__open)
HOOK_OPEN(__open64)
HOOK_OPEN(__open_2)
HOOK_OPEN(__open64_2)

#define HOOK_OPENAT(name)                                                                       \
  HOOK(int, name, int folder, const char* path, int flags, mode_t mode) {                       \
    return as_int(                                                                              \
        open_path(folder, path, flags, [&] { return NEXT(name)(folder, path, flags, mode); })); \
  }
HOOK_OPENAT(openat)
HOOK_OPENAT(openat64)
HOOK_OPENAT(__openat_2)
HOOK_OPENAT(__openat64_2)

#define HOOK_CREAT(name)                                                                        \
  HOOK(int, name, const char* path, mode_t mode) {                                              \
    return as_int(                                                                              \
        open_path(AT_FDCWD, path, O_WRONLY | O_CREAT, [&] { return NEXT(name)(path, mode); })); \
  }
HOOK_CREAT(creat)
HOOK_CREAT(creat64)

#define HOOK_FOPEN(name)                                                    \
  HOOK(FILE*, name, const char* path, const char* mode) {                   \
    return open_stream(path, mode, [&] { return NEXT(name)(path, mode); }); \
  }
HOOK_FOPEN(fopen)
HOOK_FOPEN(fopen64)

}  // namespace presil::client
