// The calls that look into a folder past the hooks of open and stat, for /dev and the board's part
// of /sys.
#include <fcntl.h>
#include <glob.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <span>

#include "sim/client/environment.h"
#include "sim/client/hooks/hook.h"
#include "sim/client/nodes.h"
#include "sim/client/redirect.h"

namespace presil::client {

// The arguments after the path pass through as machine words.
#define HOOK_REDIRECTED(Result, name, use)                                     \
  HOOK(Result, name, const char* path, long a, long b, long c) {               \
    return NEXT(name)(Redirected(path, Redirected::Use::use).path(), a, b, c); \
  }
HOOK_REDIRECTED(void*, opendir, list)
HOOK_REDIRECTED(int, scandir, list)
HOOK_REDIRECTED(int, scandir64, list)
HOOK_REDIRECTED(int, chdir, any)
HOOK_REDIRECTED(long, readlink, any)
HOOK_REDIRECTED(long, __readlink_chk, any)

HOOK(long, readlinkat, int folder, const char* path, char* target, std::size_t size) {
  return NEXT(readlinkat)(folder, Redirected(path).path(), target, size);
}

namespace {

char* real_path_of_node(const char* path, char* resolved) {
  std::optional<std::uint16_t> index = node_at(AT_FDCWD, path);
  if (!index) index = node_behind_link(AT_FDCWD, path);
  if (!index || !node_exists(*index)) return nullptr;
  const link::Node& node = find_link()->nodes[*index];
  if (resolved == nullptr) resolved = static_cast<char*>(std::malloc(PATH_MAX));
  if (resolved == nullptr) return nullptr;
  std::snprintf(resolved, PATH_MAX, "%s/%s", node.folder.data(), node.name.data());
  return resolved;
}

}  // namespace

// dlsym may give an older version of these, so they are looked up by the current one.
#define HOOK_REALPATH(name, version)                                                      \
  HOOK(char*, name, const char* path, char* resolved, std::size_t capacity) {             \
    const auto resolve = NEXT_VERSION(name, version);                                     \
    char* result = resolve(Redirected(path).path(), resolved, capacity);                  \
    if (result == nullptr && errno == ENOENT) result = real_path_of_node(path, resolved); \
    restore_path(result);                                                                 \
    return result;                                                                        \
  }
HOOK_REALPATH(realpath, "GLIBC_2.3")
HOOK_REALPATH(__realpath_chk, "GLIBC_2.4")

HOOK(char*, canonicalize_file_name, const char* path) { return hook_realpath(path, nullptr, 0); }

HOOK(char*, getcwd, char* path, std::size_t capacity) {
  char* result = NEXT(getcwd)(path, capacity);
  restore_path(result);
  return result;
}

#define HOOK_GLOB(name)                                                                        \
  HOOK(int, name, const char* pattern, int flags, void* on_error, glob_t* found) {             \
    const Redirected redirected(pattern, Redirected::Use::match);                              \
    const int result =                                                                         \
        NEXT_VERSION(name, "GLIBC_2.27")(redirected.path(), flags, on_error, found);           \
    if (result != 0 || !redirected.is_boards()) return result;                                 \
    const std::size_t first = (flags & GLOB_DOOFFS) != 0 ? found->gl_offs : 0;                 \
    for (char* path : std::span(found->gl_pathv + first, found->gl_pathc)) restore_path(path); \
    return result;                                                                             \
  }
HOOK_GLOB(glob)
HOOK_GLOB(glob64)

}  // namespace presil::client
