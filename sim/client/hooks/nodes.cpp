#include "sim/client/hooks/nodes.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <climits>
#include <cstring>

#include "sim/client/hooks/hook.h"
#include "sim/client/hooks/link.h"

namespace presil::preload {
namespace {

using Status = struct stat;

// Past every offset that a driver maps, for callers that check (Python's mmap does).
constexpr off_t first_node_size = 0x7072'6573'6C00;

[[gnu::noinline]] bool is_dev(int folder, const char* path, std::size_t length) {
  std::array<char, PATH_MAX> parent{};
  if (length + 2 > parent.size()) return false;
  std::memcpy(parent.data(), path, length);
  parent[length] = '.';
  Status given{};
  Status dev{};
  return kernel(SYS_newfstatat, folder, parent.data(), &given, 0) == 0 &&
         kernel(SYS_stat, "/dev", &dev) == 0 && given.st_dev == dev.st_dev &&
         given.st_ino == dev.st_ino;
}

}  // namespace

std::optional<bridge::Node> node_at(int folder, const char* path) {
  if (path == nullptr) return std::nullopt;
  const char* slash = std::strrchr(path, '/');
  const char* name = slash != nullptr ? slash + 1 : path;
  for (std::size_t i = 0; i < bridge::node_names.size(); ++i) {
    if (std::strcmp(name, bridge::node_names[i]) == 0 && is_dev(folder, path, name - path)) {
      return static_cast<bridge::Node>(i);
    }
  }
  return std::nullopt;
}

std::optional<bridge::Node> node_of(int fd) {
  Status status{};
  if (fd < 0 || kernel(SYS_fstat, fd, &status) != 0 || status.st_nlink != 0) return std::nullopt;
  const auto index = static_cast<std::size_t>(status.st_size - first_node_size);
  if (index >= bridge::node_names.size()) return std::nullopt;
  load();  // the descriptor may have come through exec
  uses_device() = true;
  return static_cast<bridge::Node>(index);
}

long find_node(bridge::Node node) {
  load();
  return with_simulator([&](bridge::Simulator& simulator) { return simulator.open(node); });
}

long open_node(bridge::Node node, int flags) {
  if (const long result = find_node(node); result < 0) return result;
  if ((flags & O_DIRECTORY) != 0) return -ENOTDIR;
  if ((flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL)) return -EEXIST;
  const auto index = static_cast<std::size_t>(node);
  const long fd = kernel(SYS_memfd_create, bridge::node_names[index],
                         MFD_ALLOW_SEALING | ((flags & O_CLOEXEC) != 0 ? MFD_CLOEXEC : 0));
  if (fd < 0) return fd;
  if (const long result = kernel(SYS_ftruncate, fd, first_node_size + index); result < 0) {
    kernel(SYS_close, fd);
    return result;
  }
  // A read finds the end of the file and a write fails: the nodes offer neither.
  kernel(SYS_fcntl, fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE);
  kernel(SYS_lseek, fd, 0, SEEK_END);
  uses_device() = true;
  return fd;
}

}  // namespace presil::preload
