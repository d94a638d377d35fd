// Turns a signal in kernel code into a finding, so that the host program lives on.
#pragma once

#include <csignal>
#include <functional>
#include <optional>

#include "models/base/finding.h"

namespace presil::mlu {

// Runs `cores` with the default floating-point modes. If a core crashes, leaves it at once and
// says why. A signal anywhere else goes to the handler that the program had.
std::optional<Finding> catch_crash(const std::function<void()>& cores);

// From a handler: does what the action before it would have done.
void pass_on(const struct sigaction& theirs, int signal, siginfo_t* info, void* context);

}  // namespace presil::mlu
