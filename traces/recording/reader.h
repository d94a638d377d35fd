// Reads a recording's events one by one, in constant memory.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

#include "traces/events/events.h"

struct ZSTD_DCtx_s;

namespace presil::recording {

// Does the file begin as a recording does?
bool is_recording(const std::filesystem::path& path);

// Whatever the file holds, each event that comes out obeys events.h: a Board comes first, and the
// others fit its family; Start and Finish alternate; addresses stay within the bus's 32 bits; a
// span's site and an event's device exist. Else it throws Error, as it does after the last whole
// record of a cut file.
class Reader {
 public:
  explicit Reader(const std::filesystem::path& path);

  // Valid until the next call. The last is End.
  const event::Event& next();

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  void read_record();
  bool read_exactly(void* bytes, std::size_t size);
  [[nodiscard]] bool accept(const event::Event& event);
  [[noreturn]] void damaged(std::string_view how) const;

  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> unpacker_;
  std::unique_ptr<char[]> packed_;
  std::unique_ptr<char[]> events_;
  std::string_view rest_;
  event::Event event_;
  std::uint64_t records_ = 0;
  std::uint64_t operations_ = 0;
  enum class Family : std::uint8_t { none, fpga, mlu, soc } family_ = Family::none;
  bool in_operation_ = false;
  std::uint64_t sites_ = 0;
  std::uint64_t devices_ = 0;
  std::uint64_t waiting_commands_ = 0;  // that have had no Start
};

}  // namespace presil::recording
