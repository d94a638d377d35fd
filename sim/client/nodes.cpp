#include "sim/client/nodes.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <cerrno>
#include <climits>
#include <cstring>

#include "sim/board/link/node_socket.h"
#include "sim/client/connection.h"
#include "sim/client/entry.h"
#include "sim/client/environment.h"
#include "sim/client/redirect.h"
#include "sim/client/x86_64/system_call.h"

namespace presil::client {
namespace {

using Status = struct stat;
using Path = std::array<char, PATH_MAX>;

constexpr int max_links = 40;  // as in Linux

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

bool has_name(const link::Node& node, const char* name) {
  const std::size_t length = std::strcspn(node.name.data(), "*");
  if (std::strncmp(name, node.name.data(), length) != 0) return false;
  const char* rest = name + length;
  if (node.name[length] == 0) return *rest == 0;
  return *rest != 0 && rest[std::strspn(rest, "0123456789")] == 0;
}

// Fills in the file's serial.
long make_descriptor(link::File& file, int flags) {
  int type = takes_stdio(file) ? SOCK_DGRAM : SOCK_SEQPACKET;
  if ((flags & O_CLOEXEC) != 0) type |= SOCK_CLOEXEC;
  if ((flags & O_NONBLOCK) != 0) type |= SOCK_NONBLOCK;
  const long fd = kernel(SYS_socket, AF_UNIX, type, 0);
  if (fd < 0) return fd;
  Status status{};
  kernel(SYS_fstat, fd, &status);
  file.serial = status.st_ino;
  const link::NodeSocketName name{.run_pid = find_link()->run_pid, .file = file};
  const long result = kernel(SYS_bind, fd, &name, sizeof name);
  if (result == 0) return fd;
  kernel(SYS_close, fd);
  return result;
}

long connect_to_board(long fd) {
  const link::BoardSocketName name{.run_pid = find_link()->run_pid};
  kernel(SYS_shutdown, fd, SHUT_RD);
  return kernel(SYS_connect, fd, &name, sizeof name);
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
    if (has_name(node, name) && lies_in(folder, path, node.folder.data())) {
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

bool node_exists(std::uint16_t node) {
  return find_link()->nodes[node].type != link::Node::Type::absent;
}

bool is_attribute(std::uint16_t node) {
  return find_link()->nodes[node].type == link::Node::Type::attribute;
}

bool takes_stdio(const link::File& file) {
  return is_attribute(file.node) || (board_has_sysfs() && !file.readable);
}

std::optional<link::File> file_of(int fd) {
  const link::Link* link = find_link();
  link::NodeSocketName name;
  socklen_t length = sizeof name;
  if (link == nullptr || kernel(SYS_getsockname, fd, &name, &length) != 0) return std::nullopt;
  const bool is_node = length == sizeof name && name.family == AF_UNIX &&
                       name.mark == link::NodeSocketName().mark && name.run_pid == link->run_pid;
  return is_node ? std::optional(name.file) : std::nullopt;
}

long open_node(std::uint16_t node, int flags) {
  const int mode = flags & O_ACCMODE;
  const bool is_usable = (flags & O_PATH) == 0;
  link::File file{.node = node,
                  .readable = is_usable && (mode == O_RDONLY || mode == O_RDWR),
                  .writable = is_usable && (mode == O_WRONLY || mode == O_RDWR),
                  .is_synchronous = (flags & O_DSYNC) != 0};
  const long fd = make_descriptor(file, flags);
  if (fd < 0) return fd;
  long result = inside([&] { return ask({.call = link::Call::open, .file = file}); });
  if (result == 0 && (flags & O_DIRECTORY) != 0) result = -ENOTDIR;
  if (result == 0 && (flags & O_CREAT) != 0 && (flags & O_EXCL) != 0) result = -EEXIST;
  if (result == 0 && takes_stdio(file)) result = connect_to_board(fd);
  if (result == 0) return fd;
  kernel(SYS_close, fd);
  return result;
}

}  // namespace presil::client
