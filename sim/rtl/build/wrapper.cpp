#include "sim/rtl/build/wrapper.h"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <set>
#include <span>

#include "sim/rtl/build/cache.h"
#include "sim/rtl/build/interface_ports.h"
#include "sim/rtl/ports/buses.h"
#include "sim/rtl/ports/names.h"
#include "util/os/error.h"
#include "util/os/files.h"

namespace presil::rtl {
namespace {

using Words = std::vector<std::string>;

// An escaped name may hold anything, and is the same as the plain one.
std::string escaped(const std::string& name) { return "\\" + name + " "; }

// The two structs of a bus, such as cfg_req_i and cfg_rsp_o, have the same stem.
std::string stem_of(const Port& port) {
  static const std::regex dropped("req|request|rsp|resp|response|mosi|miso|m2s|s2m|i|o|in|out");
  Words words = words_of(port.name);
  std::erase_if(words, [](const std::string& word) { return std::regex_match(word, dropped); });
  return fmt::to_string(fmt::join(words, "_"));
}

bool holds_an_address(const Port& port) {
  static const std::regex address("(a[rw]|p)addr");
  return std::ranges::any_of(port.fields, [&](const Field& field) {
    return !field.suffix.empty() &&
           std::regex_search(spelling_of(stem_of(port) + field.suffix, false), address);
  });
}

class Wrapper {
 public:
  Wrapper(std::string top, Words parameters)
      : top_(std::move(top)), parameters_(std::move(parameters)) {}

  // `buses` is how many of them lie side by side in it.
  void add_port(const Port& port, unsigned buses) {
    if (port.direction == "inout" || port.fields.empty()) return;
    std::vector<Field> fields = port.fields;
    if (buses > 1) {
      fields.clear();
      for (unsigned i = buses; i-- > 0;)
        fields.push_back({fmt::format("_{}", i), port.bits / buses});
    }
    const std::string stem = port.has_members ? stem_of(port) : port.name;
    Words pins;
    for (const Field& field : fields) {
      pins.push_back(
          add_pin(port.direction, field.bits, stem + field.suffix, port.name + field.suffix));
    }
    const std::string whole = port.elements > 0 ? add_array(port, pins) : concatenated(pins);
    connections_.push_back(fmt::format(".{}({})", escaped(port.name), whole));
  }

  // With no signals, it is only there to be described.
  void add_interface(const InterfacePort& port, const Module& interface) {
    const auto pin_for = [&](const Port& signal, const std::string& direction) {
      const std::string name = port.name + "_" + signal.name;
      return add_pin(direction, signal.bits, name, name);
    };
    Words inputs;
    for (const auto& [key, input] : interface.ports) {
      if (input.direction != "input") continue;
      inputs.push_back(fmt::format(".{}({})", escaped(input.name), pin_for(input, "input")));
    }
    body_ += fmt::format("  {} {} {} ({});\n", port.type, parameters_of(port.name + "."), port.name,
                         fmt::join(inputs, ", "));
    connections_.push_back(fmt::format(".{0}({0})", port.name));
    if (!interface.modports.contains(port.modport)) return;
    for (const Port& signal : interface.modports.at(port.modport)) {
      const std::string pin = pin_for(signal, signal.direction);
      assign(signal.direction, port.name + "." + escaped(signal.name), pin);
    }
  }

  [[nodiscard]] BuildRequest added_to(BuildRequest request) const {
    // Verilator sets these, and they are passed on.
    std::string declared;
    Words passed;
    for (const std::string& parameter : parameters_) {
      const std::string name = parameter.substr(0, parameter.find('='));
      if (is_for_an_interface(parameter)) continue;
      declared += fmt::format("  parameter {} = 0;\n", name);
      passed.push_back(fmt::format(".{0}({0})", name));
    }
    request.top = top_ + "_pins";
    const std::string text = fmt::format(
        "// presil wrote this, to give {1} a port for each signal.\n"
        "module {0} (\n  {2}\n);\n{3}{4}  {1} #({5}) {1} (\n    {6}\n  );\nendmodule\n",
        request.top, top_, fmt::join(pins_, ",\n  "), declared, body_, fmt::join(passed, ", "),
        fmt::join(connections_, ",\n    "));
    const auto file = required_cache_folder() / fmt::format("wrapper-{:016x}.sv", digest_of(text));
    if (!std::filesystem::exists(file)) write_file(file, text);
    request.sources.push_back(file);
    return request;
  }

 private:
  static std::string concatenated(std::span<const std::string> pins) {
    return pins.size() == 1 ? pins[0] : fmt::format("{{{}}}", fmt::join(pins, ", "));
  }

  std::string add_pin(const std::string& direction, unsigned bits, std::string name,
                      const std::string& if_taken) {
    if (name != if_taken) name.erase(0, name.find_first_not_of('_'));
    if (!names_.insert(name).second) name = if_taken;
    pins_.push_back(fmt::format("{} wire [{}:0] {}", direction, bits - 1, escaped(name)));
    return escaped(name);
  }

  std::string add_array(const Port& port, std::span<const std::string> pins) {
    const std::string array = escaped(port.name + "_array");
    body_ += fmt::format("  wire [{}:0] {}[{}];\n", port.element_bits() - 1, array, port.elements);
    const std::size_t each = pins.size() / port.elements;
    for (unsigned i = 0; i < port.elements; ++i) {
      assign(port.direction, fmt::format("{}[{}]", array, i),
             concatenated(pins.subspan(i * each, each)));
    }
    return array;
  }

  void assign(const std::string& direction, const std::string& inner, const std::string& pin) {
    const bool is_input = direction == "input";
    body_ += fmt::format("  assign {} = {};\n", is_input ? inner : pin, is_input ? pin : inner);
  }

  [[nodiscard]] std::string parameters_of(const std::string& prefix) const {
    Words values;
    for (const std::string& parameter : parameters_) {
      if (!parameter.starts_with(prefix)) continue;
      const std::size_t equals = parameter.find('=');
      values.push_back(fmt::format(".{}({})",
                                   parameter.substr(prefix.size(), equals - prefix.size()),
                                   parameter.substr(equals + 1)));
    }
    return values.empty() ? "" : fmt::format("#({})", fmt::join(values, ", "));
  }

  std::string top_;
  Words parameters_;
  Words pins_;
  std::set<std::string> names_;
  std::string body_;
  Words connections_;
};

// Returns whether any holds a bus, or a part of one, that presil could not connect as it is.
bool add_ports(Wrapper& wrapper, const Module& module) {
  const std::map<std::string, unsigned> counts = pins_of_several_buses(pins_of(module));
  bool hides_a_bus = !counts.empty();
  for (const auto& [key, port] : module.ports) {
    wrapper.add_port(port, counts.contains(key) ? counts.at(key) : 1);
    hides_a_bus |= holds_an_address(port);
  }
  return hides_a_bus;
}

// A first wrapper, with no pins, gets Verilator to tell the signals and their widths.
BuildRequest around_interfaces(const BuildRequest& request, const Words& parameters,
                               const std::vector<InterfacePort>& ports) {
  const std::string& top = ports[0].module;
  Wrapper first(top, parameters);
  for (const InterfacePort& port : ports) first.add_interface(port, {});
  const TopModule described = describe(first.added_to(request));
  Wrapper wrapper(top, parameters);
  add_ports(wrapper, described.instances.at(top));
  for (const InterfacePort& port : ports) {
    wrapper.add_interface(port, described.instances.at(port.name));
  }
  return wrapper.added_to(request);
}

void check_interface_parameters(const Words& parameters, const std::vector<InterfacePort>& ports) {
  for (const std::string& parameter : parameters) {
    if (!is_for_an_interface(parameter)) continue;
    const std::string port = parameter.substr(0, parameter.find('.'));
    if (std::ranges::count(ports, port, &InterfacePort::name) == 0) {
      throw Error("the parameter {} is for {}, but no such port is an interface", parameter, port);
    }
  }
}

}  // namespace

bool is_for_an_interface(const std::string& parameter) {
  return parameter.find('.') < parameter.find('=');
}

Wrapped with_plain_ports(BuildRequest request, const Words& parameters) {
  TopModule top;
  std::vector<InterfacePort> interfaces;
  try {
    top = describe(request);
  } catch (const Error& refusal) {
    const bool has_one_top = std::string_view(refusal.what()).find("MULTITOP") == std::string::npos;
    if (has_one_top) interfaces = interface_ports_in(refusal.what());
    if (interfaces.empty()) throw;
  }
  check_interface_parameters(parameters, interfaces);
  if (interfaces.empty()) {
    Wrapper wrapper(top.name, parameters);
    if (!add_ports(wrapper, top)) return {request, top.name, pins_of(top)};
    request = wrapper.added_to(request);
  } else {
    top.name = interfaces[0].module;
    request = around_interfaces(request, parameters, interfaces);
  }
  return {request, top.name, pins_of(describe(request))};
}

}  // namespace presil::rtl
