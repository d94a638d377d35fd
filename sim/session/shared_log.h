// The memory that `presil run` shares with every process of the run: an append-only list of
// records. Appending takes no lock, so a process may be killed at any moment.
#pragma once

#include <semaphore.h>

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "util/os/files.h"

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
  std::atomic<std::uint64_t> value;  // a count, or a ring's descriptor
  sem_t handled;                     // posted by the reader for the record
  std::atomic<bool> suppressed;

  char* storage() { return reinterpret_cast<char*>(this + 1); }
  [[nodiscard]] std::string_view text() const {
    return {reinterpret_cast<const char*>(this + 1), text_bytes_plus_one - 1U};
  }
};

class SharedLog {
 public:
  struct Header {
    std::atomic<std::uint64_t> simulated_ns;
    sem_t wake;  // posted to make the reader look
  };

  // Makes a log, or opens the one at another log's path(). Throws Error.
  SharedLog();
  explicit SharedLog(const std::string& path);
  ~SharedLog();
  SharedLog(const SharedLog&) = delete;
  SharedLog& operator=(const SharedLog&) = delete;

  // Names the log while its maker lives, so that a program may close descriptors freely.
  [[nodiscard]] std::string path() const;

  Header& header() { return *static_cast<Header*>(memory_); }

  // Throws Error when the log is full.
  Record& append(Record::Type type, std::string_view text);

  // The record after `record`, or the first for null. Null at the end.
  Record* next(Record* record);

 private:
  void map(int fd);
  Record* slot_after(Record* record);

  Descriptor file_;
  void* memory_ = nullptr;
  Record* last_ = nullptr;
};

}  // namespace presil
