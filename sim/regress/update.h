// --update
#pragma once

#include <string>
#include <vector>

#include "sim/regress/result.h"
#include "sim/regress/suite.h"
#include "traces/digests/golden.h"

namespace presil::regress {

// Stores the digests of the tests that ran clean; the others keep theirs. A run of the whole suite
// drops those of tests that are gone. Returns a line for each change. Throws Error.
std::string update_goldens(const Suite& suite, const std::vector<Result>& results);

}  // namespace presil::regress
