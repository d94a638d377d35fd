// The board's device nodes. An open one is a socket that is bound and never connected: its name
// says what it is, so dup, fork, exec and close need no hook, and a read or a write on it fails at
// once.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/board/link/messages.h"

namespace presil::client {

// The index of the node that a path names, relative to `folder` as in openat.
std::optional<std::uint16_t> node_at(int folder, const char* path);

// The same for a symbolic link that leads to one, perhaps through others.
std::optional<std::uint16_t> node_behind_link(int folder, const char* path);

bool node_exists(std::uint16_t node);
bool is_attribute(std::uint16_t node);
// Does what is written to it reach the board even from inside the C library, as a datagram?
bool takes_stdio(const link::File& file);

// The node that a descriptor has open.
std::optional<link::File> file_of(int fd);

// Returns the descriptor, or -errno.
long open_node(std::uint16_t node, int flags);

}  // namespace presil::client
