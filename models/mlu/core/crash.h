// Turns a signal in kernel code into a finding, so that the host program lives on.
#pragma once

#include <functional>
#include <optional>

#include "models/base/finding.h"

namespace presil::mlu {

// Runs `cores` with the default floating-point modes. If a core crashes, leaves it at once and
// says why. A signal anywhere else goes to the handler that the program had.
std::optional<Finding> catch_crash(const std::function<void()>& cores);

}  // namespace presil::mlu
