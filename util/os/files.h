// Files and descriptors. Failures throw Error with the path and the cause.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace presil {

class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();
  [[nodiscard]] int get() const { return fd_; }

 private:
  int fd_;
};

// Refuses a file of more than `limit_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t limit_bytes = 1U << 30);

// The descriptor that "-" (standard error), /dev/stdout or /dev/stderr stands for, or -1. Opening
// the name anew would give it a second position in a file that the shell opened.
int standard_stream(const std::filesystem::path& path);

// Replaces a regular file whole or not at all; writes straight to a pipe or a device.
void write_file(const std::filesystem::path& path, std::string_view text);

// Throws what write_file would for a missing folder or permission, and changes nothing.
void require_writable(const std::filesystem::path& path);

// False, with errno set, if not all was written.
bool write_all(int fd, std::string_view text);

// Throws if anything that was printed has been lost.
void flush_standard_output();

// The folder that holds presil's bin, lib and share: the one above the calling binary's own.
std::filesystem::path install_root();

}  // namespace presil
