#include "sim/rtl/build/interface_ports.h"

#include <regex>

#include "sim/rtl/build/refusals.h"
#include "util/os/error.h"
#include "util/os/files.h"

namespace presil::rtl {
namespace {

// The module that holds that line.
std::string module_at(const Refusal& refusal) {
  static const std::regex heading(R"(\bmodule\s+(?:automatic\s+)?(\w+))");
  std::string code = without_comments(read_file(refusal.file));
  code.resize(start_of_line(code, refusal.line + 1));
  std::string name;
  for (std::sregex_iterator it(code.begin(), code.end(), heading), end; it != end; ++it) {
    name = it->str(1);
  }
  return name;
}

}  // namespace

std::vector<InterfacePort> interface_ports_in(const std::string& verilators_output) {
  static const std::regex type_and_modport(R"((\w+)\s*\.\s*(\w+)\s+(\w+\s*,\s*)*$)");
  static const std::regex name_and_range(R"(^(\w+)\s*(\[?))");
  std::vector<InterfacePort> ports;
  for (const Refusal& refusal : refusals_in(verilators_output)) {
    if (!refusal.says("Interfaced port on top level module")) continue;
    const std::string before = refusal.shown.substr(0, refusal.column);
    const std::string rest = refusal.shown.substr(before.size());
    std::smatch type;
    std::smatch name;
    if (!std::regex_search(before, type, type_and_modport) ||
        !std::regex_search(rest, name, name_and_range) || name[2] == "[") {
      throw Error(
          "{}:{}: an interface that is a port of the top module must be declared as "
          "`INTERFACE.MODPORT name`, and be no array; or write a module around the design that has "
          "a port for each signal",
          refusal.file.string(), refusal.line);
    }
    ports.push_back({module_at(refusal), name[1], type[1], type[2]});
  }
  return ports;
}

}  // namespace presil::rtl
