// Signals that are declared as they turn up, and whose changes come in any order of time.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "traces/waves/save_file.h"

namespace presil {

class ChangeList {
 public:
  // They wait in memory, at 24 bytes each. Later ones are left out.
  static constexpr std::size_t max_changes = 20'000'000;

  using Value = std::variant<std::uint64_t, std::string_view>;

  // Only signals that match one of the scopes are kept; all if there is none.
  explicit ChangeList(std::vector<std::string> scopes) : scopes_(std::move(scopes)) {}

  // A number has that many bits, and text has 0. Of two values at one time, the later call's holds.
  void set(std::string_view path, std::uint32_t bits, std::uint64_t time, Value value);

  // While it is paused, each signal's latest value waits for resume().
  void pause() { paused_ = true; }
  void resume(std::uint64_t time);

  [[nodiscard]] bool empty() const { return changes_.empty(); }
  [[nodiscard]] bool is_full() const { return changes_.size() == max_changes; }

  // Throws Error for a scope that holds none of the signals so far, if there are any.
  void require_matches() const;

  // The waveform and its save file. Returns a line for the user. Throws Error.
  std::string write(const std::filesystem::path& path, const std::vector<waves::Group>& groups);

 private:
  struct Change {
    std::uint64_t time;
    std::uint64_t value;  // or the index of a text
    waves::Signal signal;
    std::uint32_t order;
  };

  struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  template <typename T>
  using ByText = std::unordered_map<std::string, T, TextHash, std::equal_to<>>;

  void add(waves::Signal signal, std::uint64_t time, std::uint64_t value);

  std::vector<std::string> scopes_;
  waves::Header header_;
  ByText<std::optional<waves::Signal>> signals_;
  ByText<std::uint64_t> text_index_;
  std::vector<std::string_view> texts_;
  std::vector<Change> changes_;
  std::map<waves::Signal, std::uint64_t> waiting_;
  bool paused_ = false;
};

}  // namespace presil
