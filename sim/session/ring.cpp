#include "sim/session/ring.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "util/os/error.h"

namespace presil {
namespace {

constexpr std::size_t header_bytes = 4096;
constexpr std::size_t mapped_bytes = header_bytes + 2 * Ring::capacity;
constexpr std::size_t wake_bytes = Ring::capacity / 4;

Error failure() { return Error("cannot share memory with presil: {}", std::strerror(errno)); }

}  // namespace

Ring::Ring() : file_(memfd_create("presil-ring", MFD_CLOEXEC)) {
  if (file_.get() < 0 || ftruncate(file_.get(), header_bytes + capacity) != 0) throw failure();
  map(file_.get());
  sem_init(&header_->room_made, 1, 0);
}

// The lock lasts as long as the mapping, which ends with the process or its exec.
Ring::Ring(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (file.get() < 0 || flock(file.get(), LOCK_SH) != 0) throw failure();
  map(file.get());
  madvise(header_, mapped_bytes, MADV_DONTFORK);
  header_->joined = true;
}

Ring::~Ring() { munmap(header_, mapped_bytes); }

void Ring::map(int fd) {
  void* const memory = mmap(nullptr, mapped_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (memory == MAP_FAILED) throw failure();
  header_ = static_cast<Header*>(memory);
  bytes_ = static_cast<char*>(memory) + header_bytes;
  if (mmap(bytes_ + capacity, capacity, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd,
           header_bytes) == MAP_FAILED) {
    throw failure();
  }
}

char* Ring::room_for(std::size_t bytes) const {
  const std::uint64_t written = header_->written.load(std::memory_order_relaxed);
  return written - header_->read + bytes <= capacity ? bytes_ + written % capacity : nullptr;
}

bool Ring::wrote(std::size_t bytes) {
  const std::uint64_t before = header_->written.load(std::memory_order_relaxed);
  header_->written.store(before + bytes, std::memory_order_release);
  return before / wake_bytes != (before + bytes) / wake_bytes;
}

std::string_view Ring::unread() const {
  const std::uint64_t read = header_->read;
  return {bytes_ + read % capacity, std::min<std::size_t>(header_->written - read, capacity)};
}

void Ring::consume(std::size_t bytes) {
  header_->read += bytes;
  int posts = 0;
  if (sem_getvalue(&header_->room_made, &posts) != 0 || posts <= 0) sem_post(&header_->room_made);
}

bool Ring::writer_has_gone() const {
  return header_->joined && flock(file_.get(), LOCK_EX | LOCK_NB) == 0;
}

}  // namespace presil
