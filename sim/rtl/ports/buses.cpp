#include "sim/rtl/ports/buses.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <regex>
#include <set>
#include <span>

#include "sim/rtl/ports/names.h"
#include "util/os/error.h"

namespace presil::rtl {
namespace {

struct Signal {
  std::string_view name;
  bool from_master;
  bool is_required = false;
};

// clang-format off
constexpr auto axi_reads = std::to_array<Signal>({
    {"arvalid", true, true}, {"arready", false, true}, {"araddr", true, true},
    {"arid", true}, {"arlen", true}, {"arsize", true}, {"arburst", true}, {"arlock", true},
    {"arcache", true}, {"arprot", true}, {"arqos", true}, {"arregion", true}, {"aruser", true},
    {"rvalid", false, true}, {"rready", true}, {"rdata", false, true},
    {"rid", false}, {"rresp", false}, {"rlast", false}, {"ruser", false}});
constexpr auto axi_writes = std::to_array<Signal>({
    {"awvalid", true, true}, {"awready", false, true}, {"awaddr", true, true},
    {"awid", true}, {"awlen", true}, {"awsize", true}, {"awburst", true}, {"awlock", true},
    {"awcache", true}, {"awprot", true}, {"awqos", true}, {"awregion", true}, {"awuser", true},
    {"awatop", true},
    {"wvalid", true, true}, {"wready", false, true}, {"wdata", true, true},
    {"wid", true}, {"wstrb", true}, {"wlast", true}, {"wuser", true},
    {"bvalid", false, true}, {"bready", true}, {"bid", false}, {"bresp", false}, {"buser", false}});
constexpr auto apb = std::to_array<Signal>({
    {"penable", true, true}, {"psel", true, true}, {"paddr", true, true}, {"pwrite", true, true},
    {"pwdata", true, true}, {"prdata", false, true},
    {"pready", false}, {"pslverr", false}, {"pstrb", true}, {"pprot", true}});
// clang-format on

// A bus has one of these, and each comes with a signal that goes the other way.
constexpr auto first_signals = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"arvalid", "arready"}, {"awvalid", "awready"}, {"penable", "prdata"}});

constexpr unsigned min_data_bits = 8;
constexpr unsigned max_data_bits = 1024;

std::string_view channel_of(std::string_view signal) {
  return signal.substr(0, signal.starts_with('a') ? 2 : 1);
}

// The names of a bus's pins differ only in the signal between these.
struct Pattern {
  std::string before;
  std::string after;
  bool with_direction = false;
  bool repeats_channel = false;  // as in ctrl_aw_awvalid

  auto operator<=>(const Pattern&) const = default;
};

class Finder {
 public:
  explicit Finder(const PinList& pins) {
    for (const Pin& pin : pins.all()) {
      for (const bool with_direction : {false, true}) {
        by_spelling_.try_emplace({spelling_of(pin.name, with_direction), with_direction}, &pin);
      }
    }
  }

  [[nodiscard]] const Pin* find(const Pattern& pattern, std::string_view signal) const {
    std::string spelling = pattern.before;
    if (pattern.repeats_channel) spelling += channel_of(signal);
    spelling += signal;
    const auto found = by_spelling_.find({spelling + pattern.after, pattern.with_direction});
    return found != by_spelling_.end() ? found->second : nullptr;
  }

  // A mark such as `i_` is either part of the bus's name, or each pin's direction. `partner` goes
  // the other way than `signal`, and so tells which.
  [[nodiscard]] std::optional<Pattern> pattern_of(const Pin& pin, std::string_view signal,
                                                  std::string_view partner) const {
    std::optional<Pattern> pattern;
    for (const bool with_direction : {true, false}) {
      const std::string spelling = spelling_of(pin.name, with_direction);
      const std::size_t at = spelling.rfind(signal);
      if (at == std::string::npos) return std::nullopt;
      pattern = {spelling.substr(0, at), spelling.substr(at + signal.size()), with_direction};
      if (find(*pattern, partner) == nullptr) continue;
      const std::vector<std::string> words = words_of(pin.name);
      const auto has_pair = [&](std::string_view first, std::string_view second) {
        return !std::ranges::search(words, std::array{first, second}).empty();
      };
      if (has_pair("a", signal.substr(1))) return std::nullopt;  // the rvalid of a bus named "a"
      pattern->repeats_channel = has_pair(channel_of(signal), signal);
      if (pattern->repeats_channel) pattern->before.resize(at - channel_of(signal).size());
      return pattern;
    }
    return std::nullopt;
  }

 private:
  std::map<std::pair<std::string, bool>, const Pin*> by_spelling_;
};

std::string name_from(const Pin& pin, const Pattern& pattern, bool is_apb) {
  static const std::regex signal("(^a[rw]|_a[rw])?_?(a[rw]_?valid|penable)", std::regex::icase);
  static const std::regex direction("^(i|o|in|out)(_|$)|_(i|o|in|out)$", std::regex::icase);
  std::string name = std::regex_replace(unescaped(pin.name), signal, "");
  if (!pattern.with_direction) name = std::regex_replace(name, direction, "");
  name.erase(0, name.find_first_not_of('_'));
  if (name.empty()) return is_apb ? "apb" : "axi";
  return name;
}

// The first signal says whether the bus has this group at all.
void add_signals(Bus& bus, const Finder& finder, const Pattern& pattern,
                 std::span<const Signal> signals) {
  if (finder.find(pattern, signals[0].name) == nullptr) return;
  for (const Signal& signal : signals) {
    const Pin* pin = finder.find(pattern, signal.name);
    if (pin == nullptr && signal.name == "psel") pin = finder.find(pattern, "pselx");
    if (pin == nullptr && signal.name == "pstrb") pin = finder.find(pattern, "pwstrb");
    if (pin == nullptr && signal.is_required) {
      throw Error("the bus {} has no {}; add it, or put the bus in the key `ignore`", bus.name,
                  signal.name);
    }
    if (pin == nullptr) continue;
    if (pin->is_input != (signal.from_master != bus.is_master)) {
      throw Error("{} must be an {}, since {} is a {} port", pin->name,
                  pin->is_input ? "output" : "input", bus.name, bus.is_master ? "master" : "slave");
    }
    bus.signals.emplace(signal.name, *pin);
  }
}

void check_widths(Bus& bus) {
  for (const auto& [signal, pin] : bus.signals) {
    const bool is_handshake = signal.ends_with("valid") || signal.ends_with("ready");
    if (is_handshake && pin.bits != 1) {
      throw Error("{} has {} bits, but {} is one bus", pin.name, pin.bits, bus.name);
    }
    if (!signal.ends_with("data")) continue;
    if (bus.data_bits != 0 && bus.data_bits != pin.bits) {
      throw Error("the bus {} has data of both {} and {} bits", bus.name, bus.data_bits, pin.bits);
    }
    bus.data_bits = pin.bits;
  }
  if (!std::has_single_bit(bus.data_bits) || bus.data_bits < min_data_bits ||
      bus.data_bits > max_data_bits) {
    throw Error("the bus {} has {} data bits; that must be a power of two from {} to {}", bus.name,
                bus.data_bits, min_data_bits, max_data_bits);
  }
}

Protocol kind_of_axi(const Bus& bus) {
  const Pin* length = bus.find(bus.can_read() ? "arlen" : "awlen");
  if (length == nullptr) return Protocol::axi4_lite;
  constexpr unsigned axi3_length_bits = 4;
  return length->bits == axi3_length_bits ? Protocol::axi3 : Protocol::axi4;
}

}  // namespace

std::string_view name_of(Protocol protocol) {
  constexpr std::array<std::string_view, 4> names{"AXI4-Lite", "AXI4", "AXI3", "APB"};
  return names.at(static_cast<std::size_t>(protocol));
}

const Pin* Bus::find(std::string_view signal) const {
  const auto found = signals.find(signal);
  return found != signals.end() ? &found->second : nullptr;
}

std::map<std::string, unsigned> pins_of_several_buses(const PinList& pins) {
  const Finder finder(pins);
  std::map<std::string, unsigned> counts;
  for (const Pin& first : pins.all()) {
    for (const auto& [name, partner] : first_signals) {
      const std::optional<Pattern> pattern = finder.pattern_of(first, name, partner);
      if (!pattern || first.bits == 1) continue;
      for (const auto signals : {std::span<const Signal>(axi_reads), {axi_writes}, {apb}}) {
        for (const Signal& signal : signals) {
          const Pin* pin = finder.find(*pattern, signal.name);
          if (pin != nullptr && pin->bits % first.bits == 0) counts[pin->name] = first.bits;
        }
      }
    }
  }
  return counts;
}

std::vector<Bus> find_buses(const PinList& pins, const std::vector<std::string>& ignored) {
  const Finder finder(pins);
  std::set<Pattern> seen;
  std::vector<Bus> buses;
  for (const Pin& pin : pins.all()) {
    for (const auto& [signal, partner] : first_signals) {
      const std::optional<Pattern> pattern = finder.pattern_of(pin, signal, partner);
      if (!pattern || !seen.insert(*pattern).second) continue;
      const bool is_apb = signal == "penable";
      Bus bus{.name = name_from(pin, *pattern, is_apb), .is_master = !pin.is_input};
      // A design's APB master leads to its own peripherals, and not to memory.
      if (std::ranges::count(ignored, bus.name) != 0 || (is_apb && bus.is_master)) continue;
      if (is_apb) {
        add_signals(bus, finder, *pattern, apb);
      } else {
        add_signals(bus, finder, *pattern, axi_reads);
        add_signals(bus, finder, *pattern, axi_writes);
      }
      bus.protocol = is_apb ? Protocol::apb : kind_of_axi(bus);
      check_widths(bus);
      buses.push_back(std::move(bus));
    }
  }
  std::ranges::sort(buses, {}, &Bus::name);
  return buses;
}

}  // namespace presil::rtl
