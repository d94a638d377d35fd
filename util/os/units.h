#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace presil {

// "1.25 ms"
inline std::string duration_text(std::uint64_t picoseconds) {
  const double us = static_cast<double>(picoseconds) / 1e6;
  if (us < 1e3) return fmt::format("{:.2f} us", us);
  return us < 1e6 ? fmt::format("{:.2f} ms", us / 1e3) : fmt::format("{:.2f} s", us / 1e6);
}

// From 0 to 1. It is 0 of nothing.
inline double share(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

// "1 test", "2 tests", "2 launches"
inline std::string counted(std::uint64_t count, std::string_view thing) {
  const bool takes_es = thing.ends_with("ch") || thing.ends_with('s');
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : takes_es ? "es" : "s");
}

}  // namespace presil
