#include "sim/board/memory/arena.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "util/os/error.h"

namespace presil::fpga {
namespace {

using link::huge_page_bytes;

constexpr int read_write = PROT_READ | PROT_WRITE;
constexpr int anonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
constexpr int advise_collapse = 25;  // MADV_COLLAPSE of Linux 6.1, which this C library lacks

// Address space only, at a multiple of the huge page.
std::byte* reserve(std::uint64_t bytes, int protection) {
  void* start = mmap(nullptr, bytes + huge_page_bytes, protection, anonymous, -1, 0);
  if (start == MAP_FAILED) {
    throw Error(
        "cannot reserve address space: {}. The board needs over {} MiB; raise `ulimit -v` and "
        "`ulimit -d`, or give the board less memory",
        std::strerror(errno), (2 * bytes) >> 20);
  }
  const std::uint64_t aligned = round_up(reinterpret_cast<std::uint64_t>(start), huge_page_bytes);
  return reinterpret_cast<std::byte*>(aligned);
}

bool may_have_file_of(std::uint64_t bytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= bytes;
}

}  // namespace

Arena::Arena(std::uint64_t window_bytes, std::uint64_t buffer_bytes)
    : window_bytes_(round_up(window_bytes, huge_page_bytes)),
      bytes_(window_bytes_ + round_up(buffer_bytes, huge_page_bytes)),
      cpu_(reserve(bytes_, PROT_NONE)),
      device_(reserve(bytes_, read_write)) {
  share_cpu_view();
  madvise(cpu_, bytes_, MADV_DONTDUMP);
}

Arena::~Arena() {
  munmap(cpu_, bytes_);
  munmap(device_, bytes_);
}

// A file is better, since the kernel joins the pieces of its mapping again after mprotect.
void Arena::share_cpu_view() {
  if (!may_have_file_of(bytes_)) {
    segment_ = SharedSegment::create(bytes_);
    segment_->map_at(cpu_);
    return;
  }
  file_ = Descriptor(memfd_create("presil-board", MFD_CLOEXEC));
  if (file_.get() < 0 || ftruncate(file_.get(), static_cast<off_t>(bytes_)) != 0 ||
      mmap(cpu_, bytes_, read_write, MAP_SHARED | MAP_FIXED, file_.get(), 0) == MAP_FAILED) {
    throw Error("cannot map the board's memory: {}", std::strerror(errno));
  }
}

link::Arena Arena::description() const {
  link::Arena described{
      .bytes = bytes_, .window_bytes = window_bytes_, .segment = segment_ ? segment_->id() : -1};
  const std::string path = fmt::format("/proc/{}/fd/{}", getpid(), file_.get());
  path.copy(described.path.data(), described.path.size() - 1);
  return described;
}

// Huge pages make protecting a large buffer cheap. Shared memory gets them only by a collapse,
// which needs one small page in each. One call is much cheaper than a fault for each page.
void Arena::populate(Range slot) const {
  const std::uint64_t huge_bytes = slot.size() / huge_page_bytes * huge_page_bytes;
  if (huge_bytes != 0) {
    for (std::uint64_t offset = 0; offset < huge_bytes; offset += huge_page_bytes) {
      cpu_view(slot)[offset] = std::byte{0};
    }
    madvise(cpu_view(slot), huge_bytes, advise_collapse);
    madvise(device_view(slot), slot.size(), MADV_HUGEPAGE);
  } else {
    madvise(device_view(slot), slot.size(), MADV_POPULATE_WRITE);
  }
  madvise(cpu_view(slot), slot.size(), MADV_POPULATE_WRITE);
}

void Arena::discard(Range slot) const {
  madvise(cpu_view(slot), slot.size(), MADV_REMOVE);
  // A new mapping also forgets the advice. If the kernel has none to spare, the advice stays.
  if (mmap(device_view(slot), slot.size(), read_write, anonymous | MAP_FIXED, -1, 0) ==
      MAP_FAILED) {
    madvise(device_view(slot), slot.size(), MADV_DONTNEED);
  }
}

}  // namespace presil::fpga
