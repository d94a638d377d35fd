#include "util/os/files.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "util/os/error.h"
#include "util/os/output_file.h"

namespace presil {
namespace fs = std::filesystem;
namespace {

Error failure(std::string_view action, const fs::path& path, int cause = errno) {
  return Error("cannot {} {}: {}", action, path.string(), std::strerror(cause));
}

}  // namespace

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

std::string read_file(const fs::path& path, std::size_t limit_bytes) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) throw failure("read", path);
  std::string text;
  std::array<char, 16384> block;
  while (const ssize_t got = read(file.get(), block.data(), block.size())) {
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw failure("read", path);
    text.append(block.data(), got);
    if (text.size() > limit_bytes) {
      throw Error("{} is larger than the limit of {} bytes", path.string(), limit_bytes);
    }
  }
  return text;
}

bool write_all(int fd, std::string_view text) {
  while (!text.empty()) {
    const ssize_t put = write(fd, text.data(), text.size());
    if (put < 0 && errno != EINTR) return false;
    if (put > 0) text.remove_prefix(put);
  }
  return true;
}

int standard_stream(const fs::path& path) {
  if (path == "/dev/stdout") return STDOUT_FILENO;
  return path == "-" || path == "/dev/stderr" ? STDERR_FILENO : -1;
}

void write_file(const fs::path& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

void require_writable(const fs::path& path) {
  std::error_code ignored;
  if (standard_stream(path) >= 0) return;
  if (path.empty()) throw Error("cannot write to a file with an empty name");
  if (fs::is_directory(path, ignored)) throw failure("write", path, EISDIR);
  if (fs::exists(path, ignored)) {
    if (access(path.c_str(), W_OK) != 0) throw failure("write", path);
    if (fs::is_other(path, ignored) || fs::is_symlink(path, ignored)) return;
  }
  if (access((fs::absolute(path).parent_path() / ".").c_str(), W_OK) != 0) {
    throw failure("write", path);
  }
}

void flush_standard_output() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw failure("write to", "standard output");
}

fs::path install_root() {
  dl_find_object found{};
  _dl_find_object(reinterpret_cast<void*>(&install_root), &found);
  const std::string_view library = found.dlfo_link_map->l_name;
  return fs::canonical(library.empty() ? "/proc/self/exe" : library).parent_path().parent_path();
}

}  // namespace presil
