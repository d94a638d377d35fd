// The device nodes of a board of the family "soc", and the sysfs files that can be written.
#pragma once

#include <array>

#include "sim/board/link/link.h"
#include "sim/board/soc/description/board_file.h"

namespace presil::soc_board {

enum class Attribute {
  sync_mode,
  sync_offset,
  sync_size,
  sync_direction,
  sync_for_cpu,
  sync_for_device
};
inline constexpr std::array attribute_names{"sync_mode",      "sync_offset",  "sync_size",
                                            "sync_direction", "sync_for_cpu", "sync_for_device"};

struct Node {
  enum class Kind { memory, uio, buffer, attribute, absent };

  Kind kind = Kind::absent;
  std::size_t index = 0;  // of its device or its buffer
  Attribute attribute{};
  link::Node link;
};

// In the order of link::Link::nodes. Throws Error.
std::vector<Node> nodes_of(const Description& board, const std::string& root_folder);

// The folders of /sys that are the board's, for link::Link::redirected.
inline constexpr std::array redirected_folders{"/sys/class/uio", "/sys/class/u-dma-buf",
                                               "/sys/class/udmabuf", "/sys/devices/platform",
                                               "/sys/bus/platform"};

}  // namespace presil::soc_board
