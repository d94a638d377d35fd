// The findings for buffers that a program never freed.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/base/finding.h"

namespace presil {

struct Leak {
  std::string name;  // "buffer 3 (64 bytes)"
  std::uint64_t bytes;
  Stack allocated;
  Thread thread;
};

// One finding for each leak. Those from one place come together and are equal, so they fold into
// one whose count is the number of buffers.
std::vector<Finding> leak_findings(const std::vector<Leak>& in_order_of_allocation,
                                   const std::string& fix);

}  // namespace presil
