#include "sim/client/nodes.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <cerrno>
#include <climits>
#include <cstring>

#include "sim/client/connection.h"
#include "sim/client/entry.h"
#include "sim/client/environment.h"
#include "sim/client/x86_64/system_call.h"

namespace presil::client {
namespace {

using Status = struct stat;
using Path = std::array<char, PATH_MAX>;

constexpr int max_links = 40;  // as in Linux

// An address in the abstract namespace, which starts with a zero byte and is in no file system.
struct SocketName {
  sa_family_t family = AF_UNIX;
  std::array<char, 14> mark{"\0presil-node"};
  link::File file;
  std::int32_t run_pid = 0;
  std::uint64_t serial = 0;  // makes it unique
};

std::size_t folder_length(const char* path) {
  const char* slash = std::strrchr(path, '/');
  return slash != nullptr ? slash + 1 - path : 0;
}

[[gnu::noinline]] bool lies_in(int folder, const char* path, const char* wanted_folder) {
  Path parent{};
  const std::size_t length = folder_length(path);
  if (length + 2 > parent.size()) return false;
  std::memcpy(parent.data(), path, length);
  parent[length] = '.';
  Status given{};
  Status wanted{};
  return kernel(SYS_newfstatat, folder, parent.data(), &given, 0) == 0 &&
         kernel(SYS_newfstatat, AT_FDCWD, wanted_folder, &wanted, 0) == 0 &&
         given.st_dev == wanted.st_dev && given.st_ino == wanted.st_ino;
}

[[gnu::noinline]] std::optional<std::uint16_t> follow_links(int folder, const char* first) {
  Path path{};
  std::strncpy(path.data(), first, path.size() - 1);
  for (int links = 0; links < max_links; ++links) {
    Path target{};
    const long length = kernel(SYS_readlinkat, folder, path.data(), target.data(), target.size());
    if (length <= 0) break;
    const std::size_t kept = target[0] == '/' ? 0 : folder_length(path.data());
    if (kept + length >= path.size()) break;
    std::memcpy(&path[kept], target.data(), length);
    path[kept + length] = 0;
    if (const auto node = node_at(folder, path.data())) return node;
  }
  return std::nullopt;
}

long make_descriptor(link::File file, bool close_on_exec) {
  const long fd =
      kernel(SYS_socket, AF_UNIX, SOCK_SEQPACKET | (close_on_exec ? SOCK_CLOEXEC : 0), 0);
  if (fd < 0) return fd;
  Status status{};
  kernel(SYS_fstat, fd, &status);
  const SocketName name{.file = file, .run_pid = find_link()->run_pid, .serial = status.st_ino};
  const long result = kernel(SYS_bind, fd, &name, sizeof name);
  if (result == 0) return fd;
  kernel(SYS_close, fd);
  return result;
}

}  // namespace

std::optional<std::uint16_t> node_at(int folder, const char* path) {
  const link::Link* link = find_link();
  if (path == nullptr) return std::nullopt;
  const char* name = path + folder_length(path);
  if (link == nullptr) {
    if (is_name_of_unreachable_node(name) && lies_in(folder, path, "/dev")) give_up_on_link();
    return std::nullopt;
  }
  for (std::uint32_t i = 0; i < link->node_count; ++i) {
    const link::Node& node = link->nodes[i];
    if (std::strcmp(name, node.name.data()) == 0 && lies_in(folder, path, node.folder.data())) {
      return i;
    }
  }
  return std::nullopt;
}

std::optional<std::uint16_t> node_behind_link(int folder, const char* path) {
  // Few paths are links, and the caller's stack may be small.
  char first_byte = 0;
  if (kernel(SYS_readlinkat, folder, path, &first_byte, 1) <= 0) return std::nullopt;
  return follow_links(folder, path);
}

bool node_exists(std::uint16_t node) { return find_link()->nodes[node].exists; }

std::optional<link::File> file_of(int fd) {
  const link::Link* link = find_link();
  SocketName name;
  socklen_t length = sizeof name;
  if (link == nullptr || kernel(SYS_getsockname, fd, &name, &length) != 0) return std::nullopt;
  const bool is_node = length == sizeof name && name.family == AF_UNIX &&
                       name.mark == SocketName().mark && name.run_pid == link->run_pid;
  return is_node ? std::optional(name.file) : std::nullopt;
}

long open_node(std::uint16_t node, int flags) {
  const int mode = flags & O_ACCMODE;
  const bool is_usable = (flags & O_PATH) == 0;
  const link::File file{.node = node,
                        .readable = is_usable && (mode == O_RDONLY || mode == O_RDWR),
                        .writable = is_usable && (mode == O_WRONLY || mode == O_RDWR)};
  const long result = inside([&] { return ask({.call = link::Call::open, .file = file}); });
  if (result < 0) return result;
  if ((flags & O_DIRECTORY) != 0) return -ENOTDIR;
  if ((flags & O_CREAT) != 0 && (flags & O_EXCL) != 0) return -EEXIST;
  return make_descriptor(file, (flags & O_CLOEXEC) != 0);
}

}  // namespace presil::client
