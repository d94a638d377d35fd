// The program's stack at a trap or a call, as a number that the board knows. Unwinding costs as
// much as a trap, so each stack is remembered with the places of its return addresses, and holds
// while they are unchanged.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "sim/client/entry.h"

namespace presil::client {

// Tells the board of a new stack, as link::StackEntry records, and returns its number.
using DefineStack = std::uint32_t(std::span<const std::byte> frames);

// The client's own frames are left out.
std::uint32_t number_of_stack(const Entry& entry, DefineStack& define);

}  // namespace presil::client
