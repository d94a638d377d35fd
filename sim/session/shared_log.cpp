#include "sim/session/shared_log.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "util/os/error.h"

namespace presil {
namespace {

constexpr std::size_t capacity_bytes = 64 << 20;  // only touched pages take memory

std::size_t slot_bytes(std::size_t text_bytes) {
  return (sizeof(Record) + text_bytes + alignof(Record) - 1) / alignof(Record) * alignof(Record);
}

}  // namespace

SharedLog::SharedLog() : file_(memfd_create("presil-session", MFD_CLOEXEC)) {
  if (file_.get() < 0 || ftruncate(file_.get(), capacity_bytes) != 0) {
    throw Error("cannot make shared memory: {}", std::strerror(errno));
  }
  map(file_.get());
  sem_init(&header().wake, 1, 0);
}

SharedLog::SharedLog(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (file.get() < 0 || lseek(file.get(), 0, SEEK_END) != capacity_bytes) {
    throw Error(
        "cannot reach `presil run` through {}. It must still be running, as the same user and "
        "with the same /proc",
        path);
  }
  map(file.get());
}

SharedLog::~SharedLog() { munmap(memory_, capacity_bytes); }

void SharedLog::map(int fd) {
  memory_ = mmap(nullptr, capacity_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (memory_ == MAP_FAILED) throw Error("cannot map shared memory: {}", std::strerror(errno));
}

std::string SharedLog::path() const { return fmt::format("/proc/{}/fd/{}", getpid(), file_.get()); }

Record* SharedLog::slot_after(Record* record) {
  if (record == nullptr) return reinterpret_cast<Record*>(&header() + 1);
  return reinterpret_cast<Record*>(reinterpret_cast<char*>(record) +
                                   slot_bytes(record->text().size()));
}

Record* SharedLog::next(Record* record) {
  Record* slot = slot_after(record);
  return slot->text_bytes_plus_one == 0 ? nullptr : slot;
}

Record& SharedLog::append(Record::Type type, std::string_view text) {
  for (;;) {
    Record* slot = slot_after(last_);
    const std::size_t used = reinterpret_cast<char*>(slot) - static_cast<char*>(memory_);
    // Room stays for the free slot that ends the list, and for the message about a full log.
    const std::size_t reserve = sizeof(Record) + (type == Record::Type::failure ? 0 : 1 << 16);
    if (used + slot_bytes(text.size()) + reserve > capacity_bytes) {
      throw Error("the run's findings and report rows exceed {} MiB", capacity_bytes >> 20);
    }
    last_ = slot;
    std::uint32_t free = 0;
    if (!slot->text_bytes_plus_one.compare_exchange_strong(free, text.size() + 1)) continue;
    sem_init(&slot->handled, 1, 0);
    text.copy(slot->storage(), text.size());
    slot->value = type == Record::Type::finding ? 1 : 0;
    slot->type = type;
    return *slot;
  }
}

}  // namespace presil
