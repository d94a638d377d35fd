// The device nodes. An open one is a sealed memory file that is known by its size, so dup, fork,
// exec and close need no hook.
#pragma once

#include <optional>

#include "sim/client/hooks/bridge.h"

namespace presil::preload {

// The node that a path names, relative to `folder` as in openat.
std::optional<bridge::Node> node_at(int folder, const char* path);

// The node that a descriptor has open.
std::optional<bridge::Node> node_of(int fd);

// Each returns -errno on failure.
long find_node(bridge::Node node);
long open_node(bridge::Node node, int flags);

}  // namespace presil::preload
