#include "sim/regress/traced_ports.h"

#include <algorithm>
#include <map>
#include <regex>
#include <set>

#include "sim/rtl/ports/names.h"

namespace presil::regress {
namespace {

// With fewer handshake signals, the names are those of something within the design.
constexpr std::size_t min_handshake_signals = 4;

struct AxiName {
  std::string bus;  // with its design's scope
  std::string channel;
  std::string field;
};

std::optional<AxiName> axi_name_of(const std::string& scope, const std::string& name) {
  static const std::regex form(
      "(.+?)(ar|aw|r|w|b)(valid|ready|addr|len|size|burst|id|data|strb|last|resp)");
  const std::string spelling = rtl::spelling_of(name, false);
  std::smatch parts;
  if (!std::regex_match(spelling, parts, form)) return std::nullopt;
  return AxiName{scope + "." + parts.str(1), parts.str(2), parts.str(3)};
}

}  // namespace

std::string TracedPorts::Port::meaning(const waves::Reader& reader) const {
  if (is_payload && valid && reader.value(*valid) != "1") return "";
  std::string bits(reader.value(signal));
  const std::string_view lanes = strobes ? reader.value(*strobes) : "";
  for (std::size_t i = 0; i < bits.size() && i / 8 < lanes.size(); ++i) {
    if (lanes[i / 8] != '1') bits[i] = '0';
  }
  return bits;
}

TracedPorts::TracedPorts(const waves::Header& header) {
  std::set<std::uint32_t> designs;
  std::vector<const waves::Variable*> outermost;
  for (const waves::Variable& variable : header.variables) {
    const waves::Scope& scope = header.scopes[variable.scope];
    if (scope.name == "presil") {
      if (variable.name == "cycle") cycle_labels.push_back(variable.signal);
    } else if (scope.parent == 0) {
      designs.insert(variable.scope);
      outermost.push_back(&variable);
    }
  }

  std::vector<std::pair<Port, AxiName>> found;
  std::map<std::string, waves::Signal> by_axi_name;
  std::map<std::string, std::size_t> handshake_signals;  // of each bus
  for (const waves::Variable* variable : outermost) {
    const std::string path = header.path(*variable);
    const Port port{designs.size() > 1 ? path : variable->name, path, variable->signal};
    const bool is_bit = header.shapes[port.signal].bits == 1;
    if (const auto name = axi_name_of(header.scopes[variable->scope].name, variable->name)) {
      found.emplace_back(port, *name);
      by_axi_name[name->bus + name->channel + name->field] = port.signal;
      if (name->field == "valid" || name->field == "ready") ++handshake_signals[name->bus];
    } else if (is_bit && rtl::names_a_clock(variable->name)) {
      if (!clock) clock = port;
    } else if (is_bit && rtl::names_a_reset(variable->name)) {
      resets_.emplace_back(port.signal, rtl::names_active_low(variable->name));
    } else if (is_bit && rtl::names_an_interrupt(variable->name)) {
      interrupts.push_back(port);
    }
  }

  std::ranges::sort(found, {}, [](const auto& entry) {
    const AxiName& name = entry.second;
    const bool writes = !name.channel.ends_with('r');
    return std::tuple(name.bus, writes, name.channel == "b", name.channel, name.field != "valid",
                      name.field != "ready", name.field);
  });
  for (auto& [port, name] : found) {
    if (handshake_signals[name.bus] < min_handshake_signals) continue;
    const auto signal_of = [&](const std::string& field) -> std::optional<waves::Signal> {
      const auto known = by_axi_name.find(name.bus + name.channel + field);
      return known != by_axi_name.end() ? std::optional(known->second) : std::nullopt;
    };
    port.valid = signal_of("valid");
    if (name.field == "data") port.strobes = signal_of("strb");
    port.is_payload = name.field != "valid" && name.field != "ready";
    port.is_usual = !std::set<std::string>{"size", "burst", "id", "resp"}.contains(name.field);
    on_buses.push_back(port);
  }
}

// A design may make resets of its own from the one that it gets, which is declared first.
bool TracedPorts::is_in_reset(const waves::Reader& reader) const {
  if (resets_.empty()) return false;
  const auto [signal, is_active_low] = resets_.front();
  return reader.value(signal) != (is_active_low ? "1" : "0");
}

std::vector<TracedPorts::Port> TracedPorts::all() const {
  std::vector<Port> ports = interrupts;
  ports.insert(ports.end(), on_buses.begin(), on_buses.end());
  return ports;
}

}  // namespace presil::regress
