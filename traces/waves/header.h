// What a waveform declares: its scopes, its variables and the signals that carry their values.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace presil::waves {

// An index into Header::shapes. Variables that are aliases share one.
using Signal = std::uint32_t;

enum class Type : std::uint8_t { bits, real, text, event };

struct Shape {
  Type type = Type::bits;
  std::uint32_t bits = 1;  // 0 for a real or a text

  bool operator==(const Shape&) const = default;
};

struct Scope {
  std::string name;
  std::uint32_t parent = 0;  // comes earlier in the list
};

struct Range {
  std::int32_t left = 0;
  std::int32_t right = 0;
};

struct Variable {
  std::uint32_t scope = 0;
  std::string name;            // without the range, and without an escaped name's backslash
  std::optional<Range> range;  // [3] is {3, 3}
  Signal signal = 0;
};

struct Header {
  std::uint64_t tick_fs = 1000;   // the unit of time, in femtoseconds
  std::int64_t time_zero = 0;     // ticks that a viewer adds to each time
  std::vector<Scope> scopes{{}};  // the first is the root, which has no name
  std::vector<Variable> variables;
  std::vector<Shape> shapes;

  // Declares a variable such as "board.bus.address", and the scopes that it needs.
  Signal add(std::string_view path, std::uint32_t bits);
  Signal add(std::string_view path, Type type);

  [[nodiscard]] std::string scope_path(std::uint32_t scope) const;
  [[nodiscard]] std::string path(const Variable& variable) const;

 private:
  Signal declare(std::string_view path, Shape shape);
};

// "[7:0]", "[3]", or nothing.
std::string range_text(const Variable& variable);

// In the largest unit that keeps it exact with three decimals: "12.5 ns".
std::string time_text(__int128 femtoseconds);

// Does the pattern, in which * and ? are wild, match the path or a scope that holds it?
bool selects(std::string_view pattern, std::string_view path);

}  // namespace presil::waves
