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

using Ports = std::map<std::string, Port>;

constexpr unsigned id = 0;  // stands for a width of 1 to 8 bits

Ports fpga_ports(unsigned data_bits) {
  using Widths = std::initializer_list<std::pair<const char*, unsigned>>;
  Ports ports;
  const auto add = [&](const char* direction, const std::string& prefix, Widths widths) {
    for (const auto& [name, bits] : widths) ports[prefix + name] = {direction, bits};
  };
  add("input", "", {{clock_port, 1}, {"rst_ni", 1}});
  add("output", "", {{"irq_o", 1}});
  for (const char* channel : {"s_axi_aw", "s_axi_ar"}) {
    add("input", channel, {{"valid", 1}, {"addr", 12}});
    add("output", channel, {{"ready", 1}});
  }
  add("input", "s_axi_",
      {{"wvalid", 1}, {"wdata", 64}, {"wstrb", 8}, {"bready", 1}, {"rready", 1}});
  add("output", "s_axi_",
      {{"wready", 1}, {"bvalid", 1}, {"bresp", 2}, {"rvalid", 1}, {"rdata", 64}, {"rresp", 2}});
  for (const char* channel : {"m_axi_aw", "m_axi_ar"}) {
    add("output", channel,
        {{"valid", 1}, {"id", id}, {"addr", 32}, {"len", 8}, {"size", 3}, {"burst", 2}});
    add("input", channel, {{"ready", 1}});
  }
  add("output", "m_axi_w",
      {{"valid", 1}, {"data", data_bits}, {"strb", data_bits / 8}, {"last", 1}});
  add("input", "m_axi_r",
      {{"valid", 1}, {"id", id}, {"data", data_bits}, {"resp", 2}, {"last", 1}});
  add("input", "m_axi_", {{"wready", 1}, {"bvalid", 1}, {"bid", id}, {"bresp", 2}});
  add("output", "m_axi_", {{"rready", 1}, {"bready", 1}});
  return ports;
}

Ports vector_ports() {
#define PRESIL_RTL_INPUT(name, type, bits) {#name, {"input", bits}},
#define PRESIL_RTL_OUTPUT(name, type, bits) {#name, {"output", bits}},
  Ports ports{PRESIL_VECTOR_INPUTS(PRESIL_RTL_INPUT) PRESIL_VECTOR_OUTPUTS(PRESIL_RTL_OUTPUT)};
  ports[clock_port] = {"input", 1};
  return ports;
}

}  // namespace

TopModule with_fpga_ports_only(TopModule top) {
  const Ports known = fpga_ports(0);
  std::erase_if(top.ports, [&](const auto& port) { return !known.contains(port.first); });
  return top;
}

std::vector<std::string> check_ports(const TopModule& top, std::uint32_t bus_bits) {
  const Ports wanted = bus_bits == 0 ? vector_ports() : fpga_ports(bus_bits);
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
