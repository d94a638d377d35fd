#include "sim/session/ring.h"

#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "util/os/error.h"

namespace presil {
namespace {

// The segment holds the bytes and then the header. Its second mapping in the window covers the
// header of the first.
constexpr std::size_t header_bytes = 4096;
constexpr std::size_t segment_bytes = Ring::capacity + header_bytes;
constexpr std::size_t window_bytes = Ring::capacity + segment_bytes;
constexpr std::size_t mappings_per_ring = 3;  // the segment's own, and two in the window

constexpr std::size_t wake_bytes = Ring::capacity / 4;

}  // namespace

void Ring::Unmap::operator()(char* window) const { munmap(window, window_bytes); }

Ring::Ring(SharedSegment segment) : segment_(std::move(segment)) {
  if (segment_.size() != segment_bytes) {
    throw Error("shared memory segment {} is not one of this run's", segment_.id());
  }
  void* const window = mmap(nullptr, window_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (window == MAP_FAILED) throw Error("cannot map shared memory: {}", std::strerror(errno));
  window_.reset(static_cast<char*>(window));
  segment_.map_at(window_.get());
  segment_.map_at(window_.get() + capacity);
  header_ = reinterpret_cast<Header*>(static_cast<char*>(segment_.data()) + capacity);
}

Ring::Ring() : Ring(SharedSegment::create(segment_bytes)) { sem_init(&header_->space_freed, 1, 0); }

Ring::Ring(int id) : Ring(SharedSegment::attach(id)) {
  madvise(segment_.data(), segment_bytes, MADV_DONTFORK);
  madvise(window_.get(), window_bytes, MADV_DONTFORK);
  header_->joined = true;
}

char* Ring::space_for(std::size_t bytes) const {
  const std::uint64_t written = header_->written.load(std::memory_order_relaxed);
  return written - header_->read + bytes <= capacity ? window_.get() + written % capacity : nullptr;
}

bool Ring::wrote(std::size_t bytes) {
  const std::uint64_t before = header_->written.load(std::memory_order_relaxed);
  header_->written.store(before + bytes, std::memory_order_release);
  return before / wake_bytes != (before + bytes) / wake_bytes;
}

std::string_view Ring::unread() const {
  const std::uint64_t read = header_->read;
  return {window_.get() + read % capacity,
          std::min<std::size_t>(header_->written - read, capacity)};
}

void Ring::consume(std::size_t bytes) {
  header_->read += bytes;
  int posts = 0;
  sem_getvalue(&header_->space_freed, &posts);
  if (posts <= 0) sem_post(&header_->space_freed);
}

// The writer's mappings end with its process, or with its exec.
bool Ring::writer_has_gone() const {
  return header_->joined && segment_.mappings() <= mappings_per_ring;
}

}  // namespace presil
