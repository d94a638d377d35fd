// The shared memory through which one process streams events, or waves, to `presil run`. Bytes are
// there as soon as they are written, so none is lost however the process ends. The writer holds no
// descriptor for the program to close.
#pragma once

#include <semaphore.h>

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "util/os/files.h"

namespace presil {

class Ring {
 public:
  static constexpr std::size_t capacity = 2 << 20;

  // In the reader: a new ring. Throws Error.
  Ring();
  // In the writer: the ring that the reader's descriptor at `path` names. A forked child does not
  // inherit it, and must not destroy its copy of this object. Throws Error.
  explicit Ring(const std::string& path);
  ~Ring();
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;

  // For the writer: where the next bytes go, or null until the reader has made room for that many.
  [[nodiscard]] char* room_for(std::size_t bytes) const;
  sem_t& room_made() { return header_->room_made; }
  // True when enough has piled up to wake the reader for.
  bool wrote(std::size_t bytes);

  // For the reader.
  [[nodiscard]] int descriptor() const { return file_.get(); }
  [[nodiscard]] std::string_view unread() const;
  void consume(std::size_t bytes);
  [[nodiscard]] bool writer_has_gone() const;

 private:
  struct Header {
    alignas(64) std::atomic<std::uint64_t> written;
    alignas(64) std::atomic<std::uint64_t> read;
    std::atomic<bool> joined;
    sem_t room_made;
  };

  void map(int fd);

  Descriptor file_;
  Header* header_ = nullptr;
  char* bytes_ = nullptr;  // mapped twice in a row, so that nothing is split
};

}  // namespace presil
