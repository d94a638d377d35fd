#include "sim/rtl_waves/rings.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "sim/os/error.h"

namespace presil::rtl {
namespace {

constexpr std::size_t ring_bytes = 1 << 20;
constexpr std::size_t total_bytes = (1 + Rings::most) * ring_bytes;  // untouched pages cost nothing

// The program's own sleeps are intercepted; this one must not be.
void pause_briefly() {
  const timespec time{0, 200'000};
  syscall(SYS_nanosleep, &time, nullptr);
}

bool has_ended(pid_t process) { return kill(process, 0) != 0 && errno == ESRCH; }

}  // namespace

struct Rings::Shared {
  struct Ring {
    alignas(64) std::atomic<std::uint64_t> written;
    alignas(64) std::atomic<std::uint64_t> read;
    std::atomic<pid_t> writer;
    std::atomic<bool> closed;
  };

  pid_t reader;
  std::atomic<std::uint32_t> claimed;
  std::array<Ring, most> rings;
};

Rings::Rings() : file_(memfd_create("presil-waves", MFD_CLOEXEC)) {
  if (file_.get() < 0 || ftruncate(file_.get(), total_bytes) != 0) {
    throw Error("cannot make shared memory: {}", std::strerror(errno));
  }
  map(file_.get());
  shared_->reader = getpid();
}

Rings::Rings(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (file.get() < 0 || lseek(file.get(), 0, SEEK_END) != total_bytes) {
    throw Error("cannot send waves to presil through {}; it must still be running", path);
  }
  map(file.get());
}

Rings::~Rings() { munmap(shared_, total_bytes); }

void Rings::map(int fd) {
  static_assert(sizeof(Shared) <= ring_bytes);
  void* memory = mmap(nullptr, total_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (memory == MAP_FAILED) throw Error("cannot map shared memory: {}", std::strerror(errno));
  madvise(memory, total_bytes, MADV_DONTDUMP);
  shared_ = static_cast<Shared*>(memory);
}

std::string Rings::path() const { return fmt::format("/proc/{}/fd/{}", getpid(), file_.get()); }

char* Rings::bytes_of(std::uint32_t ring) const {
  return reinterpret_cast<char*>(shared_) + (1 + ring) * ring_bytes;
}

std::uint32_t Rings::claim() {
  const std::uint32_t ring = shared_->claimed++;
  if (ring < most) shared_->rings[ring].writer = getpid();
  return ring;
}

std::uint32_t Rings::claimed() const { return shared_->claimed; }

void Rings::close(std::uint32_t ring) {
  if (ring < most) shared_->rings[ring].closed = true;
}

void Rings::write(std::uint32_t ring, std::string_view text) {
  if (ring >= most) return;
  Shared::Ring& state = shared_->rings[ring];
  while (!text.empty() && !state.closed) {
    const std::uint64_t written = state.written;
    const std::size_t at = written % ring_bytes;
    const std::size_t room = std::min(ring_bytes - (written - state.read), ring_bytes - at);
    const std::size_t count = text.copy(bytes_of(ring) + at, room);
    state.written.store(written + count, std::memory_order_release);
    text.remove_prefix(count);
    if (count != 0) continue;
    pause_briefly();
    if (has_ended(shared_->reader)) close(ring);
  }
}

std::size_t Rings::read(std::uint32_t ring, char* to, std::size_t most_bytes) {
  Shared::Ring& state = shared_->rings[ring];
  const std::uint64_t read = state.read;
  for (int waits = 0; state.written == read; ++waits) {
    const pid_t writer = state.writer;
    if ((state.closed || (writer != 0 && has_ended(writer))) && state.written == read) {
      madvise(bytes_of(ring), ring_bytes, MADV_REMOVE);
      return 0;
    }
    waits < 50 ? pause_briefly() : void(usleep(5000));
  }
  const std::size_t at = read % ring_bytes;
  const std::size_t count =
      std::min(std::min<std::size_t>(state.written - read, most_bytes), ring_bytes - at);
  std::memcpy(to, bytes_of(ring) + at, count);
  state.read = read + count;
  return count;
}

}  // namespace presil::rtl
