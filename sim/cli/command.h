// How a component adds to the presil program: it defines one of these objects at namespace scope,
// in a library made with presil_cli_part.
#pragma once

#include <string>
#include <vector>

#include "models/boards/board_file.h"

namespace presil::cli {

template <typename T>
std::vector<T>& registry() {
  static std::vector<T> entries;
  return entries;
}

template <typename T>
struct Registered {
  explicit Registered(T entry) { registry<T>().push_back(std::move(entry)); }
};

// Of `presil random`, and of a suite's random tests.
inline constexpr std::int64_t max_random_operations = 1'000'000'000;
inline constexpr std::int64_t max_random_elements = 1 << 24;

struct Subcommand {
  std::string name;
  std::string summary;
  // Gets the arguments after its name and returns the exit status. An exception that it throws is
  // printed, and gives 125.
  int (*run)(const std::vector<std::string>& arguments);
};

// The boards whose file says `family = "<name>"`.
struct Family {
  std::string name;
  // Throws Error for a bad file. Returns a few words for `presil boards`: "200 MHz, 128-bit bus".
  std::string (*check)(const BoardSource& source);
};

}  // namespace presil::cli
