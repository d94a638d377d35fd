// The few signals and moments of a waveform that show a failure.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace presil::regress {

// What is known of where to look.
struct Focus {
  std::optional<double> ns;
  std::optional<std::uint64_t> cycle;  // in its place, as the signal presil.cycle gives it
  std::string what;                    // happens then
  std::string message;                 // of the finding, whose signals are drawn too
  std::filesystem::path reference;     // the waves as they should be, if there are any
};

struct Excerpt {
  struct Change {
    std::uint64_t time;
    std::string value;
  };
  struct Row {
    std::string name;
    enum class Kind : std::uint8_t { bit, bus, text } kind = Kind::bit;
    enum class Role : std::uint8_t { plain, wrong, reference } role = Role::plain;
    std::vector<Change> changes;  // the first is at or before the start
  };

  std::uint64_t tick_fs = 0;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t grid = 0;  // between its lines; 0 to leave that to the drawing
  std::optional<std::uint64_t> marker;
  std::string caption;
  std::string difference;      // from the reference, in words
  std::string inner_signal;    // the path of the first that differs from it within the design
  std::size_t wrong_bits = 0;  // the highest bit that differs, plus 1
  std::vector<Row> rows;
};

// Of RTL on a bus, its ports for some cycles around the focus; else all of the time. Throws Error.
Excerpt take_excerpt(const std::filesystem::path& waves, const Focus& focus);

}  // namespace presil::regress
