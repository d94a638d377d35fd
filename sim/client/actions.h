// The board's part of this process's address space, and the link::Actions that change it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "sim/board/link/link.h"

namespace presil::client {

// ---- These may be called from outside an Entry.

// Could some of this range be the board's? Never, for the client's own calls.
[[nodiscard]] bool may_own(const void* address, std::size_t length);
[[nodiscard]] bool is_in_arena(std::uintptr_t address, std::size_t length);

// The process is about to die of a fault, which a debugger must no longer take for a trap.
void withdraw_traps();

// Carries out `protect` and `close_arena` with no help from the C library.
void change_protection(const link::Action& action);

// ---- Inside an Entry.

// Maps the arena, with no access, unless that is done. Returns its address if it was not.
std::optional<std::uintptr_t> map_arena(const link::Arena& arena);

// Returns the address of a copy_out that failed.
std::optional<std::uint64_t> carry_out(std::span<const link::Action> actions);

// Pages that hold registers.
struct Window {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  bool writable = false;
};
// Null for any other address. Past some dozens of windows, the board alone knows the rest.
const Window* window_at(std::uintptr_t address);
// Is the address where the board may have put something?
bool is_within_bounds(std::uintptr_t address);

// Each is false where the program itself could not access the bytes.
bool copy_from_program(std::uintptr_t address, std::span<std::byte> bytes);
bool copy_to_program(std::uintptr_t address, std::span<const std::byte> bytes);

}  // namespace presil::client
