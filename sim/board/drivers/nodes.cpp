#include "sim/board/drivers/nodes.h"

namespace presil::fpga {

std::vector<link::Node> nodes_of(Interface interface) {
  return {{.folder = {"/dev"}, .name = {"fpgadrv0"}, .exists = true},
          {.folder = {"/dev"}, .name = {"fpgamem0"}, .exists = interface != Interface::kd}};
}

std::string path_of(const link::Node& node) {
  return std::string(node.folder.data()) + "/" + node.name.data();
}

}  // namespace presil::fpga
