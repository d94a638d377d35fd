#include "sim/rtl/build/netlist.h"

#include <cstdint>
#include <pugixml.hpp>
#include <string_view>

#include "sim/rtl/build/time_zero.h"
#include "util/os/error.h"

namespace presil::rtl {
namespace {

// Such as 32'shffffffff, which is -1.
int value_of(pugi::xml_node constant) {
  const std::string text = constant.attribute("name").value();
  return static_cast<std::int32_t>(std::stoull(text.substr(text.find('h') + 1), nullptr, 16));
}

unsigned length_of(int left, int right) { return std::abs(left - right) + 1; }

unsigned length_of(pugi::xml_node range) {
  return length_of(value_of(range.first_child()), value_of(range.last_child()));
}

bool holds_structs(pugi::xml_node types, pugi::xml_node type) {
  while (!type.attribute("sub_dtype_id").empty()) {
    type = types.find_child_by_attribute("id", type.attribute("sub_dtype_id").value());
  }
  return std::string_view(type.name()) == "structdtype";
}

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
  if (kind == "packarraydtype") return length_of(type.child("range")) * bits_of_part(type);
  unsigned bits = 0;
  for (const pugi::xml_node member : type.children("memberdtype")) {
    bits =
        kind == "uniondtype" ? std::max(bits, bits_of_part(member)) : bits + bits_of_part(member);
  }
  return bits;
}

// An array is taken apart if it is unpacked or holds structs.
std::vector<Field> fields_of(pugi::xml_node types, const char* id, bool& has_members) {
  const pugi::xml_node type = types.find_child_by_attribute("id", id);
  const std::string_view kind = type.name();
  std::vector<Field> fields;
  const auto add_part = [&](pugi::xml_node whole, const std::string& name) {
    for (const Field& field :
         fields_of(types, whole.attribute("sub_dtype_id").value(), has_members)) {
      fields.push_back({name + field.suffix, field.bits});
    }
  };
  if (kind == "refdtype") {
    add_part(type, "");
  } else if (kind == "structdtype") {
    has_members = true;
    for (const pugi::xml_node member : type.children("memberdtype")) {
      add_part(member, std::string("_") + member.attribute("name").value());
    }
  } else if (kind == "unpackarraydtype" ||
             (kind == "packarraydtype" && holds_structs(types, type))) {
    const int left = value_of(type.child("range").first_child());
    const int right = value_of(type.child("range").last_child());
    const int step = left < right ? 1 : -1;
    for (int i = left; i != right + step; i += step) add_part(type, "_" + std::to_string(i));
  } else if (const unsigned bits = bits_of(types, id); bits != 0) {
    fields.push_back({"", bits});
  }
  return fields;
}

Port port_of(pugi::xml_node types, pugi::xml_node variable, const std::string& direction) {
  const char* const id = variable.attribute("dtype_id").value();
  Port port{direction, bits_of(types, id), variable.attribute("name").value()};
  port.fields = fields_of(types, id, port.has_members);
  const pugi::xml_node type = types.find_child_by_attribute("id", id);
  if (std::string_view(type.name()) == "unpackarraydtype") {
    port.elements = length_of(type.child("range"));
  }
  return port;
}

Module module_named(pugi::xml_node netlist, const char* name) {
  const pugi::xml_node node = netlist.find_child_by_attribute("name", name);
  const pugi::xml_node types = netlist.child("typetable");
  Module module{.name = name};
  for (const pugi::xml_node variable : node.children("var")) {
    const std::string direction = variable.attribute("dir").value();
    if (direction.empty()) continue;
    module.ports[variable.attribute("origName").value()] = port_of(types, variable, direction);
  }
  for (const pugi::xml_node modport : node.children("modport")) {
    for (const pugi::xml_node signal : modport.children("modportvarref")) {
      const pugi::xml_node variable =
          node.find_child_by_attribute("var", "name", signal.attribute("name").value());
      const bool is_input = std::string_view(signal.attribute("direction").value()) == "in";
      const Port port = port_of(types, variable, is_input ? "input" : "output");
      if (port.bits == 0 || !variable.attribute("dir").empty()) continue;
      module.modports[modport.attribute("name").value()].push_back(port);
    }
  }
  return module;
}

}  // namespace

unsigned Port::element_bits() const {
  unsigned all = 0;
  for (const Field& field : fields) all += field.bits;
  return all / elements;
}

TopModule read_top_module(const std::filesystem::path& xml) {
  pugi::xml_document document;
  if (const pugi::xml_parse_result result = document.load_file(xml.c_str()); !result) {
    throw Error("cannot read Verilator's description of the design: {}", result.description());
  }
  const pugi::xml_node root = document.child("verilator_xml");
  const pugi::xml_node netlist = root.child("netlist");
  // The attribute topModule is missing from a design of one module, so the hierarchy is asked.
  const pugi::xml_node cell = root.child("cells").child("cell");
  TopModule top{module_named(netlist, cell.attribute("submodname").value())};
  for (const pugi::xml_node instance : cell.children("cell")) {
    top.instances[instance.attribute("name").value()] =
        module_named(netlist, instance.attribute("submodname").value());
  }
  for (const pugi::xml_node file : root.child("files").children("file")) {
    const std::string path = file.attribute("filename").value();
    if (!path.starts_with('<')) top.files.push_back(path);  // such as <built-in>
  }
  for (const pugi::xml_node file : root.child("module_files").children("file")) {
    top.module_files.emplace_back(file.attribute("filename").value());
  }
  for (const pugi::xpath_node module : netlist.select_nodes("module | iface")) {
    top.modules.insert(module.node().attribute("name").value());
  }
  // Time that is only printed changes nothing. Every design has the types of the package std.
  const pugi::xpath_query hidden(
      "module//*[self::rand or self::urandomrange or self::ucfunc or self::ucstmt or self::fscanf "
      "or "
      "self::fgetc or self::fgets or self::fread or self::new or "
      "((self::time or self::timed) and not(ancestor::sformatf))]"
      " | typetable/*[self::dynarraydtype or self::assocarraydtype or self::queuedtype]");
  top.has_hidden_state = !netlist.select_nodes(hidden).empty();
  top.stops_at_time_zero = find_stops_at_time_zero(root);
  return top;
}

}  // namespace presil::rtl
