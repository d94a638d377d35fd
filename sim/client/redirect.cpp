#include "sim/client/redirect.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "sim/client/environment.h"
#include "sim/client/x86_64/system_call.h"

namespace presil::client {
namespace {

// The rest of the path, or null if it is not in that folder. As the kernel reads them, several
// slashes are one.
const char* below(const char* folder, const char* path) {
  if (*folder == 0) return nullptr;
  for (; *folder != 0; ++folder, ++path) {
    if (*path != *folder) return nullptr;
    while (path[0] == '/' && path[1] == '/') ++path;
  }
  return *path == 0 || *path == '/' ? path + std::strspn(path, "/") : nullptr;
}

bool is_redirected(const char* path, Redirected::Use use) {
  if (const char* rest = below("/dev", path)) {
    if (use == Redirected::Use::list) return *rest == 0;
    return use == Redirected::Use::match && std::strchr(rest, '/') == nullptr;
  }
  return std::ranges::any_of(find_link()->redirected, [&](const auto& folder) {
    return below(folder.data(), path) != nullptr;
  });
}

}  // namespace

bool board_has_sysfs() {
  const link::Link* link = find_link();
  return link != nullptr && link->root_folder[0] != 0;
}

Redirected::Redirected(const char* path, Use use) : path_(path) {
  if (path == nullptr || !board_has_sysfs() || !is_redirected(path, use)) return;
  // A path that is cut short names nothing, as it would have anyway.
  std::snprintf(storage_.data(), storage_.size(), "%s%s", find_link()->root_folder.data(), path);
  path_ = storage_.data();
}

void restore_path(char* path) {
  if (path == nullptr || !board_has_sysfs()) return;
  const char* root = find_link()->root_folder.data();
  const std::size_t length = std::strlen(root);
  if (std::strncmp(path, root, length) != 0 || path[length] != '/') return;
  std::memmove(path, path + length, std::strlen(path + length) + 1);
}

bool is_write_to_hosts_sysfs(int folder, const char* path, int flags) {
  if ((flags & O_ACCMODE) == O_RDONLY || !board_has_sysfs()) return false;
  const long fd = kernel(SYS_openat, folder, path, O_PATH | O_CLOEXEC);
  if (fd < 0) return false;
  struct statfs system{};
  kernel(SYS_fstatfs, fd, &system);
  kernel(SYS_close, fd);
  if (system.f_type != SYSFS_MAGIC) return false;
  dprintf(STDERR_FILENO,
          "presil: note: %s is the host's and not the board's, so it cannot be written\n", path);
  return true;
}

}  // namespace presil::client
