// Finds the assertions of a design that do not depend on its reset.
#pragma once

#include <pugixml.hpp>
#include <set>
#include <string>

namespace presil::rtl {

// The file and line of each place that can stop the design in an initial block, in a block that
// reads only parameters, or in a task or function that only such blocks call. `root` is the element
// verilator_xml.
std::set<std::pair<std::string, int>> find_stops_at_time_zero(pugi::xml_node root);

}  // namespace presil::rtl
