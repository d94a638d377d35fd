// Every way to open a device node, or a file of the board's sysfs, by its path.
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "sim/client/environment.h"
#include "sim/client/hooks/calls.h"
#include "sim/client/hooks/hook.h"
#include "sim/client/node_waits.h"
#include "sim/client/nodes.h"
#include "sim/client/redirect.h"

namespace presil::client {
namespace {

bool asks_to_write(int flags) { return (flags & O_ACCMODE) != O_RDONLY; }

// An attribute is read as the plain file that it is.
std::optional<std::uint16_t> unless_only_read(std::optional<std::uint16_t> node, int flags) {
  return node && is_attribute(*node) && !asks_to_write(flags) ? std::nullopt : node;
}

// Gives the errno for a write to a part of /sys that is no attribute of the board's, or 0.
int refusal_of(int folder, const Redirected& path, int flags) {
  if (is_write_to_hosts_sysfs(folder, path.path(), flags)) return EACCES;
  if (!path.is_boards() || !asks_to_write(flags)) return 0;
  return kernel(SYS_access, path.path(), F_OK) == 0 ? EACCES : ENOENT;
}

// Returns nothing if `real` has done the work, whose result is then in `result`.
//
// A link to a node usually leads nowhere on the host, so it is looked for after a failure. It must
// be found first where the call would create the node, or where the host may have one of that name.
std::optional<std::uint16_t> find_node(int folder, const char* given, int flags,
                                       Real<const char*> real, long& result, long failure) {
  const bool lists = (flags & O_DIRECTORY) != 0 && (flags & O_PATH) == 0;
  const Redirected redirected(given, lists ? Redirected::Use::list : Redirected::Use::any);
  const char* path = redirected.path();
  const bool creates = (flags & O_CREAT) != 0;
  const bool follows = (flags & O_NOFOLLOW) == 0 && !(creates && (flags & O_EXCL) != 0);
  const bool follows_first = creates || board_has_sysfs();
  std::optional<std::uint16_t> node = node_at(folder, path);
  if (!node && follows && follows_first) node = node_behind_link(folder, path);
  if (unless_only_read(node, flags)) return node;
  if (const int error = refusal_of(folder, redirected, flags); error != 0) {
    errno = error;
    result = failure;
    return std::nullopt;
  }
  result = real(path);
  const bool is_missing = result == failure && errno == ENOENT;
  return follows && !follows_first && is_missing ? node_behind_link(folder, path) : std::nullopt;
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

FILE* open_stream(const char* path, const char* mode, Real<const char*> real) {
  long stream = 0;
  const auto node = find_node(AT_FDCWD, path, flags_of(mode), real, stream, 0);
  if (!node) return reinterpret_cast<FILE*>(stream);
  const long fd = with_errno(open_node(*node, flags_of(mode)));
  return fd < 0 ? nullptr : fdopen(static_cast<int>(fd), mode);
}

FILE* reopen_stream(const char* path, const char* mode, Real<const char*> real) {
  long stream = 0;
  if (find_node(AT_FDCWD, path, flags_of(mode), real, stream, 0)) {
    give_up("freopen of a device node is not supported; use fopen", "");
  }
  return reinterpret_cast<FILE*>(stream);
}

std::optional<link::File> node_written_by(FILE* stream) {
  if (stream == nullptr || !board_has_sysfs()) return std::nullopt;
  const int earlier_errno = errno;
  const auto file = file_of(fileno_unlocked(stream));
  errno = earlier_errno;
  return file && takes_stdio(*file) ? file : std::nullopt;
}

// What stdio has sent to a node takes effect before the call returns.
int then_tell_board(FILE* stream, Real<> real) {
  const std::optional<link::File> file = node_written_by(stream);
  const long result = real();
  if (file) poll_node(*file, 0);
  return as_int(result);
}

}  // namespace

long open_path(int folder, const char* path, int flags, Real<const char*> real) {
  long fd = -1;
  const auto node = find_node(folder, path, flags, real, fd, -1);
  return node ? with_errno(open_node(*node, flags)) : fd;
}

// On x86-64 a variadic argument arrives as a named one does, and passing on a stale `mode` is
// harmless; the fortified forms take none.
#define HOOK_OPEN(name)                                                                    \
  HOOK(int, name, const char* path, int flags, mode_t mode) {                              \
    return as_int(open_path(AT_FDCWD, path, flags,                                         \
                            [&](const char* it) { return NEXT(name)(it, flags, mode); })); \
  }
HOOK_OPEN(open)
HOOK_OPEN(open64)
HOOK_OPEN(__open)
HOOK_OPEN(__open64)
HOOK_OPEN(__open_2)
HOOK_OPEN(__open64_2)

#define HOOK_OPENAT(name)                                                                          \
  HOOK(int, name, int folder, const char* path, int flags, mode_t mode) {                          \
    return as_int(open_path(folder, path, flags,                                                   \
                            [&](const char* it) { return NEXT(name)(folder, it, flags, mode); })); \
  }
HOOK_OPENAT(openat)
HOOK_OPENAT(openat64)
HOOK_OPENAT(__openat_2)
HOOK_OPENAT(__openat64_2)

#define HOOK_CREAT(name)                                                            \
  HOOK(int, name, const char* path, mode_t mode) {                                  \
    return as_int(open_path(AT_FDCWD, path, O_WRONLY | O_CREAT,                     \
                            [&](const char* it) { return NEXT(name)(it, mode); })); \
  }
HOOK_CREAT(creat)
HOOK_CREAT(creat64)

#define HOOK_FOPEN(name)                                                                  \
  HOOK(FILE*, name, const char* path, const char* mode) {                                 \
    return open_stream(path, mode, [&](const char* it) { return NEXT(name)(it, mode); }); \
  }
HOOK_FOPEN(fopen)
HOOK_FOPEN(fopen64)

#define HOOK_FREOPEN(name)                                                              \
  HOOK(FILE*, name, const char* path, const char* mode, FILE* stream) {                 \
    return reopen_stream(path, mode,                                                    \
                         [&](const char* it) { return NEXT(name)(it, mode, stream); }); \
  }
HOOK_FREOPEN(freopen)
HOOK_FREOPEN(freopen64)

HOOK(int, fflush, FILE* stream) {
  return then_tell_board(stream, [&] { return NEXT(fflush)(stream); });
}

HOOK(int, fclose, FILE* stream) {
  return then_tell_board(stream, [&] { return NEXT(fclose)(stream); });
}

}  // namespace presil::client
