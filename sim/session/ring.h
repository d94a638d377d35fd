// The shared memory through which one process streams events, or waves, to `presil run`. Bytes are
// there as soon as they are written, so none is lost however the process ends. The writer holds no
// descriptor for the program to close.
#pragma once

#include <semaphore.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>

#include "util/os/shared_segment.h"

namespace presil {

class Ring {
 public:
  static constexpr std::size_t capacity = 2 << 20;

  // In the reader: a new ring. Throws Error.
  Ring();
  // In the writer: the ring with that id(). A forked child does not
  // inherit it, and must not destroy its copy of this object. Throws Error.
  explicit Ring(int id);
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;

  // For the writer: where the next bytes go, or null until the reader has freed that many.
  [[nodiscard]] char* space_for(std::size_t bytes) const;
  sem_t& space_freed() { return header_->space_freed; }
  // True when enough has piled up to wake the reader for.
  bool wrote(std::size_t bytes);

  // For the reader.
  [[nodiscard]] int id() const { return segment_.id(); }
  [[nodiscard]] std::string_view unread() const;
  void consume(std::size_t bytes);
  [[nodiscard]] bool writer_has_gone() const;

 private:
  struct Header {
    alignas(64) std::atomic<std::uint64_t> written;
    alignas(64) std::atomic<std::uint64_t> read;
    std::atomic<bool> joined;
    sem_t space_freed;
  };

  struct Unmap {
    void operator()(char* window) const;
  };

  explicit Ring(SharedSegment segment);

  SharedSegment segment_;
  Header* header_ = nullptr;
  std::unique_ptr<char, Unmap> window_;  // the bytes twice in a row, so that nothing is split
};

}  // namespace presil
