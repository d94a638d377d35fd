#include "sim/session/event_ring.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "sim/os/error.h"
#include "traces/events/codec.h"

namespace presil {
namespace {

constexpr std::size_t header_bytes = 4096;
constexpr std::size_t ring_bytes = 2 << 20;
constexpr std::size_t mapped_bytes = header_bytes + 2 * ring_bytes;
constexpr std::size_t wake_bytes = ring_bytes / 4;

Error failure() { return Error("cannot share memory for events: {}", std::strerror(errno)); }

}  // namespace

EventRing::EventRing() : file_(memfd_create("presil-events", MFD_CLOEXEC)) {
  if (file_.get() < 0 || ftruncate(file_.get(), header_bytes + ring_bytes) != 0) throw failure();
  map(file_.get());
  sem_init(&header_->room, 1, 0);
}

// The lock lasts as long as the mapping, which ends with the process or its exec.
EventRing::EventRing(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (file.get() < 0 || flock(file.get(), LOCK_SH) != 0) throw failure();
  map(file.get());
  madvise(header_, mapped_bytes, MADV_DONTFORK);
  header_->joined = true;
}

EventRing::~EventRing() { munmap(header_, mapped_bytes); }

void EventRing::map(int fd) {
  void* const memory = mmap(nullptr, mapped_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (memory == MAP_FAILED) throw failure();
  header_ = static_cast<Header*>(memory);
  bytes_ = static_cast<char*>(memory) + header_bytes;
  if (mmap(bytes_ + ring_bytes, ring_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd,
           header_bytes) == MAP_FAILED) {
    throw failure();
  }
}

bool EventRing::has_room() const {
  return header_->written - header_->read <= ring_bytes - event::most_event_bytes;
}

bool EventRing::put(const event::Event& event) {
  const std::uint64_t before = header_->written.load(std::memory_order_relaxed);
  char* const place = bytes_ + before % ring_bytes;
  const std::uint64_t after = before + (event::encode(event, place) - place);
  header_->written.store(after, std::memory_order_release);
  return before / wake_bytes != after / wake_bytes;
}

std::string_view EventRing::unread() const {
  const std::uint64_t read = header_->read;
  return {bytes_ + read % ring_bytes, std::min<std::size_t>(header_->written - read, ring_bytes)};
}

void EventRing::consume(std::size_t bytes) {
  header_->read += bytes;
  int posts = 0;
  if (sem_getvalue(&header_->room, &posts) != 0 || posts <= 0) sem_post(&header_->room);
}

bool EventRing::writer_has_gone() const {
  return header_->joined && flock(file_.get(), LOCK_EX | LOCK_NB) == 0;
}

}  // namespace presil
