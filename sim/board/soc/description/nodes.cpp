#include "sim/board/soc/description/nodes.h"

#include <fmt/core.h>
#include <sys/sysmacros.h>

#include "sim/board/soc/description/sysfs.h"
#include "util/os/error.h"

namespace presil::soc_board {
namespace {

link::Node node_in(const std::string& folder, const std::string& name, link::Node::Type type) {
  link::Node node{.type = type};
  if (folder.size() >= node.folder.size()) {
    throw Error("the temporary folder's name is too long; set TMPDIR to a shorter one");
  }
  folder.copy(node.folder.data(), folder.size());
  name.copy(node.name.data(), node.name.size() - 1);
  return node;
}

}  // namespace

std::vector<Node> nodes_of(const Description& board, const std::string& root_folder) {
  using enum link::Node::Type;
  std::vector<Node> nodes{{.kind = Node::Kind::memory, .link = node_in("/dev", "mem", device)}};
  for (std::size_t i = 0; i < board.devices.size(); ++i) {
    nodes.push_back({Node::Kind::uio, i, {}, node_in("/dev", fmt::format("uio{}", i), device)});
    // The drivers that HLS tools wrote for 32-bit boards keep the pointer in 32 bits.
    nodes.back().link.maps_low = true;
    nodes.back().link.number = makedev(uio_major, i);
  }
  for (std::size_t i = 0; i < board.buffers.size(); ++i) {
    const std::string& name = board.buffers[i].name;
    nodes.push_back({Node::Kind::buffer, i, {}, node_in("/dev", name, device)});
    for (std::size_t a = 0; a < attribute_names.size(); ++a) {
      nodes.push_back({Node::Kind::attribute, i, static_cast<Attribute>(a),
                       node_in(buffer_folder(root_folder, name), attribute_names[a], attribute)});
    }
  }
  // So that no program reaches the host's.
  for (const char* name : {"uio*", "udmabuf*", "kmem", "port", "fpgadrv0", "fpgamem0"}) {
    nodes.push_back({.link = node_in("/dev", name, absent)});
  }
  return nodes;
}

}  // namespace presil::soc_board
