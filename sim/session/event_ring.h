// The shared memory through which one process sends its events to `presil run`. Each event is
// there as soon as it is sent, so none is lost however the process ends.
#pragma once

#include <semaphore.h>

#include <atomic>
#include <cstdint>
#include <string_view>

#include "sim/os/files.h"
#include "traces/events/events.h"

namespace presil {

class EventRing {
 public:
  // In the reader: a new ring. Throws Error.
  EventRing();
  // In the writer: the ring at that path(). A forked child does not inherit it. Throws Error.
  explicit EventRing(const std::string& path);
  ~EventRing();
  EventRing(const EventRing&) = delete;
  EventRing& operator=(const EventRing&) = delete;

  // For the writer. While there is no room, it wakes the reader and waits for room().
  [[nodiscard]] bool has_room() const;
  sem_t& room() { return header_->room; }
  // True when enough has piled up to wake the reader for.
  bool put(const event::Event& event);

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
    sem_t room;
  };

  void map(int fd);

  Descriptor file_;
  Header* header_ = nullptr;
  char* bytes_ = nullptr;  // mapped twice in a row, so that no event is split
};

}  // namespace presil
