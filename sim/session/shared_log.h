// The memory that `presil run` shares with every process of the run: an append-only list of
// records. Appending takes no lock, so a process may be killed at any moment.
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "util/os/shared_segment.h"

namespace presil {

struct Record {
  enum class Type : std::uint32_t {
    unfinished,
    settings,
    finding,
    counter,
    board,
    lines,
    events,
    waves,
    end,
    failure
  };

  std::atomic<std::uint32_t> text_bytes_plus_one;  // 0 while the slot is free
  std::atomic<Type> type;
  std::atomic<std::uint64_t> value;  // a count, or a ring's id plus one
  sem_t handled;                     // posted by the reader for the record
  std::atomic<bool> suppressed;

  char* storage() { return reinterpret_cast<char*>(this + 1); }
  [[nodiscard]] std::string_view text() const {
    return {reinterpret_cast<const char*>(this + 1), text_bytes_plus_one - 1U};
  }
};

// The text of a counter's record.
struct CounterName {
  std::string_view section;
  std::string_view row;
  std::string_view field;
};

class SharedLog {
 public:
  struct Header {
    std::atomic<std::uint64_t> simulated_ns;
    sem_t wake;  // posted to make the reader look
    std::array<char, 64> path;
    pthread_mutex_t maker_lives;  // a robust mutex, which the kernel releases if its holder dies
  };

  // Makes a log, or opens the one at another log's path(). Throws Error.
  SharedLog();
  explicit SharedLog(const std::string& path);
  ~SharedLog();
  SharedLog(const SharedLog&) = delete;
  SharedLog& operator=(const SharedLog&) = delete;

  // Names the log while its maker lives: the maker's process id, the segment's id and the time of
  // its making, with colons between them. No two runs have the same.
  [[nodiscard]] const std::string& path() const { return path_; }

  // False once the thread that made the log has destroyed it, or has ended in any way.
  [[nodiscard]] bool maker_lives();

  Header& header() { return *static_cast<Header*>(segment_.data()); }

  // Throws Error when the log is full.
  Record& append(Record::Type type, std::string_view text);

  // The record after `record`, or the first for null. Null at the end.
  Record* next(Record* record);

 private:
  Record* slot_after(Record* record);

  SharedSegment segment_;
  std::string path_;
  bool is_maker_ = false;
  Record* last_ = nullptr;
};

}  // namespace presil
