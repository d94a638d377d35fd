// Shared memory through which each traced design of a run streams VCD text to presil. What has been
// put in survives any ending of its process, and a writer holds no descriptor for the program to
// close.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "sim/os/files.h"

namespace presil::rtl {

class Rings {
 public:
  static constexpr std::uint32_t most = 1024;

  Rings();                                  // presil's end. Throws Error
  explicit Rings(const std::string& path);  // a writer's end. Throws Error
  ~Rings();
  Rings(const Rings&) = delete;
  Rings& operator=(const Rings&) = delete;

  [[nodiscard]] std::string path() const;

  // Returns a new ring's number. From `most` on, what is written there is dropped.
  std::uint32_t claim();
  // Waits for room, unless nobody reads any more.
  void write(std::uint32_t ring, std::string_view text);
  void close(std::uint32_t ring);

  [[nodiscard]] std::uint32_t claimed() const;
  // Waits for text. Returns 0 once all is read and the ring is closed, or its process has ended.
  std::size_t read(std::uint32_t ring, char* to, std::size_t most_bytes);

 private:
  struct Shared;

  void map(int fd);
  [[nodiscard]] char* bytes_of(std::uint32_t ring) const;

  Descriptor file_;
  Shared* shared_ = nullptr;
};

}  // namespace presil::rtl
