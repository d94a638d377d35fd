// Digests as the report has them. The hashes are hexadecimal text, since many readers of JSON round
// numbers that large.
#pragma once

#include <string>

#include "traces/digests/digests.h"

namespace boost::json {
class value;
}

namespace presil {

std::string to_json(const Digests& digests);
Digests digests_from(const boost::json::value& json);

}  // namespace presil
