// The program or library that holds a code address of this process.
#pragma once

#include <array>
#include <climits>
#include <cstdint>
#include <optional>

namespace presil {

struct LoadedModule {
  std::array<char, PATH_MAX> path;  // absolute
  std::uintptr_t load_bias;         // an address, less this, is the one that the file has
};

// Nothing for an address in no module, or in a library of presil's own.
std::optional<LoadedModule> users_module_at(std::uintptr_t address);

}  // namespace presil
