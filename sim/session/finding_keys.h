// The keys by which findings fold. Two findings that share a key are shown as one.
#pragma once

#include <string>
#include <vector>

#include "sim/session/located.h"

namespace presil {

// The same code address. This needs no symbols.
std::string key_by_address(const LocatedFinding& finding);
// The same source lines.
std::string key_by_source(const LocatedFinding& finding);
// The same bug in one kernel, seen in another place. A finding without causes has none of these.
std::vector<std::string> keys_by_cause(const LocatedFinding& finding);

}  // namespace presil
