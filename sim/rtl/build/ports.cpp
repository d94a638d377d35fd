#include "sim/rtl/build/ports.h"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <map>

#include "sim/rtl/plugin/vector_pins.h"
#include "util/os/error.h"

namespace presil::rtl {
namespace {

// Names often differ only in case or in a suffix, as clk_i does from CLK.
std::string hint(const std::string& wanted, const std::vector<std::string>& others) {
  for (const std::string& other : others) {
    const std::string lower = boost::to_lower_copy(other);
    if (lower.starts_with(wanted) || wanted.starts_with(lower)) return "; is it '" + other + "'?";
  }
  return "";
}

}  // namespace

std::vector<std::string> check_ports(const TopModule& top, std::uint32_t bus_bits) {
  constexpr unsigned id = 0;
  const unsigned data = bus_bits;
  const unsigned strobe = bus_bits / 8;
#define PRESIL_RTL_INPUT(name, type, bits) {#name, {"input", bits}},
#define PRESIL_RTL_OUTPUT(name, type, bits) {#name, {"output", bits}},
  using Ports = std::map<std::string, Port>;
  Ports wanted =
      bus_bits == 0
          ? Ports{PRESIL_VECTOR_INPUTS(PRESIL_RTL_INPUT) PRESIL_VECTOR_OUTPUTS(PRESIL_RTL_OUTPUT)}
          : Ports{PRESIL_RTL_INPUTS(PRESIL_RTL_INPUT) PRESIL_RTL_OUTPUTS(PRESIL_RTL_OUTPUT)};
  wanted["clk_i"] = {"input", 1};

  const Ports& found = top.ports;
  std::vector<std::string> others;
  std::vector<std::string> undriven;
  for (const auto& [name, port] : found) {
    if (wanted.contains(name) || port.bits == 0) continue;
    others.push_back(name);
    if (port.direction != "output") undriven.push_back(name);
  }
  const std::string module = "the top module, " + top.name + ",";
  if (others.size() == found.size()) {
    throw Error(
        "{} has none of the ports that docs/{}.md lists; if it is a testbench, name the design "
        "with --top",
        module, bus_bits == 0 ? "rtl-mlu" : "rtl");
  }
  std::vector<std::string> problems;
  for (const auto& [name, port] : wanted) {
    const std::string width = port.bits == id ? "1 to 8" : std::to_string(port.bits);
    const auto match = found.find(name);
    if (match == found.end()) {
      problems.push_back(fmt::format("{} is missing ({}, width {}){}", name, port.direction, width,
                                     hint(name, others)));
    } else if (match->second.direction != port.direction) {
      problems.push_back(fmt::format("{} is an {}, but must be an {}", name,
                                     match->second.direction, port.direction));
    } else if (port.bits == id ? match->second.bits > 8 : match->second.bits != port.bits) {
      problems.push_back(
          fmt::format("{} has width {}, but must have width {}", name, match->second.bits, width));
    }
  }
  for (const auto& [request, response] :
       {std::pair("m_axi_arid", "m_axi_rid"), std::pair("m_axi_awid", "m_axi_bid")}) {
    if (bus_bits != 0 && problems.empty() && found.at(request).bits != found.at(response).bits) {
      problems.push_back(fmt::format("{} must be as wide as {}", response, request));
    }
  }
  if (!problems.empty()) {
    throw Error("{} does not fit {}:\n  {}", module,
                bus_bits == 0 ? "an MLU" : fmt::format("a board with a {}-bit bus", bus_bits),
                fmt::join(problems, "\n  "));
  }
  return undriven;
}

}  // namespace presil::rtl
