#include "sim/session/shared_log.h"

#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstring>
#include <sstream>

#include "util/os/error.h"
#include "util/os/robust_mutex.h"

namespace presil {
namespace {

constexpr std::size_t capacity_bytes = 64 << 20;  // only touched pages take memory

std::size_t slot_bytes(std::size_t text_bytes) {
  return (sizeof(Record) + text_bytes + alignof(Record) - 1) / alignof(Record) * alignof(Record);
}

SharedSegment segment_at(const std::string& path) {
  std::istringstream fields(path);
  pid_t maker = 0;
  char colon = 0;
  int id = 0;
  if (!(fields >> maker >> colon >> id)) throw Error("that is not the name of a run");
  return SharedSegment::attach(id);
}

}  // namespace

SharedLog::SharedLog()
    : segment_(SharedSegment::create(capacity_bytes)),
      path_(fmt::format("{}:{}:{}", getpid(), segment_.id(),
                        std::chrono::steady_clock::now().time_since_epoch().count())),
      is_maker_(true) {
  sem_init(&header().wake, 1, 0);
  path_.copy(header().path.data(), header().path.size() - 1);

  init_robust_mutex(header().maker_lives);
  pthread_mutex_lock(&header().maker_lives);
}

SharedLog::SharedLog(const std::string& path) try : segment_(segment_at(path)), path_(path) {
  if (segment_.size() != capacity_bytes ||
      std::strncmp(header().path.data(), path.c_str(), header().path.size()) != 0) {
    throw Error("shared memory segment {} is not that run's", segment_.id());
  }
  if (!maker_lives()) throw Error("that run has ended");
} catch (const Error& cause) {
  throw Error(
      "cannot reach `presil run` through {}: {}. It must still be running, as the same user and "
      "in the same IPC namespace",
      path, cause.what());
}

SharedLog::~SharedLog() {
  if (is_maker_) pthread_mutex_unlock(&header().maker_lives);
}

bool SharedLog::maker_lives() {
  pthread_mutex_t* const mutex = &header().maker_lives;
  const int result = pthread_mutex_trylock(mutex);
  if (result == EBUSY) return true;
  if (result == EOWNERDEAD) pthread_mutex_consistent(mutex);
  pthread_mutex_unlock(mutex);
  return false;
}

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
    const std::size_t used = reinterpret_cast<char*>(slot) - static_cast<char*>(segment_.data());
    // Space stays for the free slot that ends the list, and for the message about a full log.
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
