#include "sim/rtl/build/time_zero.h"

#include <map>
#include <string_view>
#include <vector>

namespace presil::rtl {
namespace {

bool is_subroutine(pugi::xml_node node) {
  const std::string_view kind = node.name();
  return kind == "task" || kind == "func";
}

// The process, task or function that holds the node, or else an empty node.
pugi::xml_node block_of(pugi::xml_node node) {
  for (; !node.empty(); node = node.parent()) {
    const std::string_view kind = node.name();
    if (is_subroutine(node) || kind.starts_with("initial") || kind == "always") break;
  }
  return node;
}

class Blocks {
 public:
  explicit Blocks(pugi::xml_node netlist) {
    for (const pugi::xpath_node& call : netlist.select_nodes(".//taskref | .//funcref")) {
      callers_[call.node().attribute("name").value()].push_back(block_of(call.node()));
    }
  }

  bool is_free_of_reset(pugi::xml_node block) {
    if (block.empty()) return false;
    // The entry also ends a recursion.
    const auto [known, is_new] = verdicts_.try_emplace(block, true);
    if (is_new) known->second = judge(block);
    return known->second;
  }

 private:
  bool judge(pugi::xml_node block) {
    if (std::string_view(block.name()) == "always") {
      return block.select_node(".//varref | .//varxref").node().empty();
    }
    if (!is_subroutine(block)) return true;
    bool is_free = true;
    for (const pugi::xml_node caller : callers_[block.attribute("name").value()]) {
      is_free &= is_free_of_reset(caller);
    }
    return is_free;
  }

  std::map<std::string, std::vector<pugi::xml_node>> callers_;
  std::map<pugi::xml_node, bool> verdicts_;
};

}  // namespace

std::set<std::pair<std::string, int>> find_stops_at_time_zero(pugi::xml_node root) {
  const pugi::xml_node netlist = root.child("netlist");
  Blocks blocks(netlist);
  std::set<std::pair<std::string, int>> places;
  for (const pugi::xpath_node& stop : netlist.select_nodes(".//stop")) {
    if (!blocks.is_free_of_reset(block_of(stop.node()))) continue;
    // Such as "c,12,5,12,11": the file's id, and then lines and columns.
    const std::string place = stop.node().attribute("loc").value();
    const std::size_t comma = place.find(',');
    const pugi::xml_node file =
        root.child("files").find_child_by_attribute("id", place.substr(0, comma).c_str());
    places.emplace(file.attribute("filename").value(), std::stoi(place.substr(comma + 1)));
  }
  return places;
}

}  // namespace presil::rtl
