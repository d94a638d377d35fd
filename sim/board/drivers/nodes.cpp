#include "sim/board/drivers/nodes.h"

namespace presil::fpga {

std::vector<link::Node> nodes_of(Interface interface) {
  using enum link::Node::Type;
  return {{.folder = {"/dev"}, .name = {"fpgadrv0"}},
          {.folder = {"/dev"},
           .name = {"fpgamem0"},
           .type = interface == Interface::kd ? absent : device}};
}

std::string path_of(const link::Node& node) {
  return std::string(node.folder.data()) + "/" + node.name.data();
}

}  // namespace presil::fpga
