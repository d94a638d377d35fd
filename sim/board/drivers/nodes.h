// The device nodes of Paddle-Mobile's kernel drivers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/fpga/params.h"
#include "sim/board/link/link.h"

namespace presil::fpga {

// Their indexes in link::Link::nodes.
inline constexpr std::uint16_t driver_node = 0;
inline constexpr std::uint16_t memory_node = 1;

std::vector<link::Node> nodes_of(Interface interface);

std::string path_of(const link::Node& node);

}  // namespace presil::fpga
