// A test's standard output, as its golden holds it.
#pragma once

#include <filesystem>

#include "traces/digests/digests.h"

namespace presil::regress {

// Throws Error.
Printed printed_in(const std::filesystem::path& file);

// Names the first line that differs.
std::string describe(const Printed& golden, const Printed& run);

}  // namespace presil::regress
