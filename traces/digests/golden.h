// The digests that a suite's tests must give, by the tests' names. docs/regress.md has the format.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "traces/digests/digests.h"

namespace presil {

using Goldens = std::map<std::string, Digests>;

// None if there is no such file. Throws Error.
Goldens read_goldens(const std::filesystem::path& path);

// Replaces the file whole or not at all.
void write_goldens(const std::filesystem::path& path, const Goldens& goldens);

}  // namespace presil
