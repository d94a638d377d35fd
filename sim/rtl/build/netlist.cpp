#include "sim/rtl/build/netlist.h"

#include <cstdint>
#include <pugixml.hpp>
#include <string_view>

#include "util/os/error.h"

namespace presil::rtl {
namespace {

// Such as 32'shffffffff, which is -1.
int value_of(pugi::xml_node constant) {
  const std::string text = constant.attribute("name").value();
  return static_cast<std::int32_t>(std::stoull(text.substr(text.find('h') + 1), nullptr, 16));
}

unsigned length_of(int left, int right) { return std::abs(left - right) + 1; }

// 0 unless the type with that id is a vector of bits.
unsigned bits_of(pugi::xml_node types, const char* id) {
  const pugi::xml_node type = types.find_child_by_attribute("id", id);
  const std::string_view kind = type.name();
  const auto bits_of_part = [&](pugi::xml_node whole) {
    return bits_of(types, whole.attribute("sub_dtype_id").value());
  };
  if (kind == "basicdtype") {
    const std::string_view name = type.attribute("name").value();
    if (name == "real" || name == "string") return 0;
    return length_of(type.attribute("left").as_int(), type.attribute("right").as_int());
  }
  if (kind == "refdtype" || kind == "enumdtype") return bits_of_part(type);
  if (kind == "packarraydtype") {
    const pugi::xml_node range = type.child("range");
    return length_of(value_of(range.first_child()), value_of(range.last_child())) *
           bits_of_part(type);
  }
  unsigned bits = 0;
  for (const pugi::xml_node member : type.children("memberdtype")) {
    bits =
        kind == "uniondtype" ? std::max(bits, bits_of_part(member)) : bits + bits_of_part(member);
  }
  return bits;
}

}  // namespace

TopModule read_top_module(const std::filesystem::path& xml) {
  pugi::xml_document document;
  if (const pugi::xml_parse_result result = document.load_file(xml.c_str()); !result) {
    throw Error("cannot read Verilator's description of the design: {}", result.description());
  }
  const pugi::xml_node root = document.child("verilator_xml");
  const pugi::xml_node netlist = root.child("netlist");
  // The attribute topModule is missing from a design of one module, so the hierarchy is asked.
  const char* const name = root.child("cells").child("cell").attribute("submodname").value();
  const pugi::xml_node module = netlist.find_child_by_attribute("module", "name", name);
  TopModule top{.name = name};
  for (const pugi::xml_node variable : module.children("var")) {
    const std::string direction = variable.attribute("dir").value();
    if (direction.empty()) continue;
    const unsigned bits =
        bits_of(netlist.child("typetable"), variable.attribute("dtype_id").value());
    if (bits != 0) top.ports[variable.attribute("origName").value()] = {direction, bits};
  }
  for (const pugi::xml_node file : root.child("files").children("file")) {
    const std::string path = file.attribute("filename").value();
    if (!path.starts_with('<')) top.files.push_back(path);  // such as <built-in>
  }
  // Time that is only printed changes nothing. Every design has the types of the package std.
  const pugi::xpath_query hidden(
      "module//*[self::rand or self::urandomrange or self::ucfunc or self::ucstmt or self::fscanf "
      "or "
      "self::fgetc or self::fgets or self::fread or self::new or "
      "((self::time or self::timed) and not(ancestor::sformatf))]"
      " | typetable/*[self::dynarraydtype or self::assocarraydtype or self::queuedtype]");
  top.has_hidden_state = !netlist.select_nodes(hidden).empty();
  return top;
}

}  // namespace presil::rtl
