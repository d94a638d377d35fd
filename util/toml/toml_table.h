// Reads a table of a TOML file. Every problem throws Error with the file, the line and what to do.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace presil {

// Keys are dotted paths, such as "memory.size_mib", and each one that is read is required. Read
// them all, then call finish(), and only then use the values: a missing key reads as its lowest
// value until finish() can tell it from a misspelt one.
class TomlTable {
 public:
  // `advice` follows the message about a missing key.
  TomlTable(const std::string& path, std::string_view text, std::string advice = "");
  TomlTable(TomlTable&&) noexcept;
  ~TomlTable();

  std::string text(std::string_view key);
  bool flag(std::string_view key);
  std::uint64_t integer(std::string_view key, std::uint64_t min, std::uint64_t max);
  std::uint64_t power_of_two(std::string_view key, std::uint64_t min, std::uint64_t max);
  double number(std::string_view key, double min, double max);
  std::size_t choice(std::string_view key, const std::vector<std::string>& names);

  // Each takes a list, or one value by itself.
  std::vector<std::string> texts(std::string_view key);
  std::vector<std::uint64_t> integers(std::string_view key, std::uint64_t min, std::uint64_t max);

  // The tables written as [[KEY]]; there may be none.
  std::vector<TomlTable> tables(std::string_view key);

  // For a key that may be left out.
  bool has(std::string_view key);
  bool has_text(std::string_view key);

  // Refuses unknown and missing keys.
  void finish() const;

  // For a rule between keys: "FILE:LINE: KEY <problem>".
  [[noreturn]] void reject(std::string_view key, std::string_view problem) const;
  // "FILE:LINE" of the table's start.
  [[nodiscard]] std::string where() const;

 private:
  struct Impl;
  explicit TomlTable(std::unique_ptr<Impl> impl);
  std::unique_ptr<Impl> impl_;
};

// As a TOML string, quotes included.
std::string toml_text(std::string_view text);

}  // namespace presil
