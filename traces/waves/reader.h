// Reads a VCD or FST waveform from start to end, keeping only each signal's present value. A file
// that is cut short or malformed throws Error, with its name and the line.
#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "traces/waves/header.h"
#include "traces/waves/source.h"

namespace presil::waves {

struct Limits {
  static constexpr std::size_t variables = 10'000'000;
  static constexpr std::size_t path_bytes = 4096;
  static constexpr std::size_t signal_bits = 1 << 20;
  static constexpr std::size_t total_bits = 1 << 28;
};

class Reader {
 public:
  explicit Reader(const std::filesystem::path& path) : Reader(open_source(path)) {}
  explicit Reader(std::unique_ptr<Source> source);
  ~Reader();

  [[nodiscard]] const Header& header() const { return header_; }
  [[nodiscard]] const Source& source() const;

  // The time of the step to come, in ticks; nothing at the end.
  [[nodiscard]] std::optional<std::uint64_t> next_time() const { return next_time_; }

  // Takes in all the values of the next time. False at the end.
  bool step();

  [[nodiscard]] std::uint64_t time() const { return time_; }

  // The signals that the step gave a value, each once. It may be the one that they had.
  [[nodiscard]] std::span<const Signal> changed() const { return {changed_.data(), changes_}; }
  [[nodiscard]] bool has_changed(Signal signal) const { return slots_[signal].step == steps_; }

  // A character for each bit, leftmost first, from 01xzuwlh-, and x before its first value. A real
  // is in its shortest decimal form, and nan at first. An event is 1 once it has been triggered.
  [[nodiscard]] std::string_view value(Signal signal) const {
    const Slot& slot = slots_[signal];
    return slot.bits != 0 ? std::string_view(&bits_[slot.at], slot.bits) : texts_[slot.at];
  }

 private:
  struct Slot {
    std::uint32_t at;  // in bits_, or in texts_ if there are no bits
    std::uint32_t bits;
    std::uint64_t step = 0;  // of its last change
  };
  struct Text;

  bool read_changes();
  void store(std::string_view code, std::string_view value);
  void store_text(std::string_view code, char kind, std::string_view value);
  void store_unusual(const Slot& slot, std::string_view value);
  Signal touch(std::string_view code);
  std::uint64_t time_in(std::string_view token) const;

  std::unique_ptr<Text> text_;
  Header header_;
  std::vector<Slot> slots_;
  std::string bits_;
  std::vector<std::string> texts_;
  std::vector<Signal> changed_;
  std::size_t changes_ = 0;
  std::uint64_t steps_ = 0;
  std::uint64_t time_ = 0;
  std::optional<std::uint64_t> next_time_;
  std::string_view unread_;  // a token that was looked at too soon
  bool in_dump_section_ = false;
};

}  // namespace presil::waves
