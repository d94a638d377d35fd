// Writes a waveform as FST or VCD. Failures throw Error.
#pragma once

#include <filesystem>
#include <memory>

#include "traces/waves/header.h"

namespace presil::waves {

// Throws unless the name ends in .fst or .vcd, and the file can be written.
void require_waves_name(const std::filesystem::path& path);

class Writer {
 public:
  // The name's ending gives the format. The header's tick must be a power of ten.
  Writer(const std::filesystem::path& path, const Header& header);
  ~Writer();
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  // Moves on to this time, which must not be an earlier one. Values before the first call are at 0.
  void at(std::uint64_t time);

  // A value that the signal has already is not written again. Bits beyond its width are dropped.
  void set(Signal signal, std::uint64_t number);
  // As a Reader gives it: a character for each bit, a real in decimal, or any text.
  void set(Signal signal, std::string_view value);

  // Only now does the file take its name, and the place of an earlier one.
  void close();

  class Format;

 private:
  std::unique_ptr<Format> format_;
  std::vector<Shape> shapes_;
  std::vector<std::optional<std::string>> values_;
  std::optional<std::uint64_t> time_;
  std::string digits_;
};

}  // namespace presil::waves
