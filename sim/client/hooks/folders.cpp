// The calls that look into a folder past the hooks of open and stat, for the board's part of /sys.
#include <glob.h>

#include <span>

#include "sim/client/hooks/hook.h"
#include "sim/client/redirect.h"

namespace presil::client {

// The arguments after the path pass through as machine words.
#define HOOK_REDIRECTED(Result, name)                            \
  HOOK(Result, name, const char* path, long a, long b, long c) { \
    return NEXT(name)(Redirected(path).path(), a, b, c);         \
  }
HOOK_REDIRECTED(void*, opendir)
HOOK_REDIRECTED(int, scandir)
HOOK_REDIRECTED(int, scandir64)
HOOK_REDIRECTED(int, chdir)
HOOK_REDIRECTED(long, readlink)
HOOK_REDIRECTED(long, __readlink_chk)

HOOK(long, readlinkat, int folder, const char* path, char* target, std::size_t size) {
  return NEXT(readlinkat)(folder, Redirected(path).path(), target, size);
}

// dlsym may give an older version of these, so they are looked up by the current one.
#define HOOK_REALPATH(name, version)                                                   \
  HOOK(char*, name, const char* path, char* resolved, std::size_t capacity) {          \
    const Redirected redirected(path);                                                 \
    char* result = NEXT_VERSION(name, version)(redirected.path(), resolved, capacity); \
    if (redirected.is_boards()) restore_path(result);                                  \
    return result;                                                                     \
  }
HOOK_REALPATH(realpath, "GLIBC_2.3")
HOOK_REALPATH(__realpath_chk, "GLIBC_2.4")

#define HOOK_GLOB(name)                                                                        \
  HOOK(int, name, const char* pattern, int flags, void* on_error, glob_t* found) {             \
    const Redirected redirected(pattern);                                                      \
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
