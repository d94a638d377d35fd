#include "sim/rtl/ports/wiring.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "sim/rtl/ports/names.h"
#include "util/os/error.h"
#include "util/os/spelling.h"

namespace presil::rtl {
namespace {

using Names = WiringKeys::Names;

// Gives each pin one role.
class FreePins {
 public:
  explicit FreePins(const PinList& pins) : pins_(pins) {}

  void take(const Bus& bus) {
    for (const auto& [signal, pin] : bus.signals) taken_.insert(pin.name);
  }

  std::vector<Pin> take_named(const Names& names, std::string_view key, bool is_input) {
    std::vector<Pin> found;
    for (const std::string& name : names) {
      const auto pin = std::ranges::find(pins_.all(), name, &Pin::name);
      if (pin == pins_.all().end() || pin->is_input != is_input) {
        throw Error("`{}` names '{}', which is no {} of the design; {}", key, name,
                    is_input ? "input" : "output", suggest(name, names_of(is_input)));
      }
      if (!taken_.insert(name).second)
        throw Error("`{}` names {}, which has another role", key, name);
      found.push_back(*pin);
    }
    return found;
  }

  std::vector<Pin> take_if(const std::function<bool(const Pin&)>& fits) {
    std::vector<Pin> found;
    for (const Pin& pin : pins_.all()) {
      if (fits(pin) && taken_.insert(pin.name).second) found.push_back(pin);
    }
    return found;
  }

  std::vector<Pin> take_input_bits_if(bool (*has_name)(std::string_view)) {
    return take_if(
        [&](const Pin& pin) { return pin.is_input && pin.bits == 1 && has_name(pin.name); });
  }

 private:
  [[nodiscard]] Names names_of(bool is_input) const {
    Names names;
    for (const Pin& pin : pins_.all()) {
      if (pin.is_input == is_input) names.push_back(pin.name);
    }
    return names;
  }

  const PinList& pins_;
  std::set<std::string> taken_;
};

std::vector<Bus> in_order(std::vector<Bus> slaves, const std::optional<Names>& order) {
  if (!order) {
    // Registers come before memories.
    std::ranges::sort(slaves, {}, [](const Bus& bus) {
      const bool has_bursts = bus.protocol != Protocol::axi4_lite && bus.protocol != Protocol::apb;
      return std::pair(has_bursts, bus.name);
    });
    return slaves;
  }
  Names known;
  for (const Bus& bus : slaves) known.push_back(bus.name);
  std::vector<Bus> ordered;
  for (const std::string& name : *order) {
    const auto bus = std::ranges::find(slaves, name, &Bus::name);
    if (bus == slaves.end()) {
      throw Error("`slaves` names '{}', which is no slave port of the design; {}", name,
                  suggest(name, known));
    }
    ordered.push_back(*bus);
    slaves.erase(bus);
  }
  return ordered;
}

// Beside `rst_a`, the b of `rst_b` does not stand for a bar.
bool is_second_of_two(const Pin& pin, const std::vector<Pin>& pins) {
  std::vector<std::string> first = words_of(pin.name);
  std::ranges::replace(first, std::string("b"), std::string("a"));
  return std::ranges::any_of(pins, [&](const Pin& other) {
    return &other != &pin && words_of(other.name) == first && !names_active_low(other.name);
  });
}

void add_lines(std::vector<Wiring::Line>& lines, const std::vector<Pin>& pins,
               std::optional<bool> is_active_low) {
  for (const Pin& pin : pins) {
    const bool says_low = names_active_low(pin.name) && !is_second_of_two(pin, pins);
    lines.push_back({pin, is_active_low.value_or(says_low)});
  }
}

template <typename Item>
std::string line_of(std::string_view title, const std::vector<Item>& items, const auto& text_of) {
  if (items.empty()) return "";
  Names texts;
  for (const Item& item : items) texts.push_back(text_of(item));
  return fmt::format("  {:<12}{}\n", title, fmt::join(texts, ", "));
}

}  // namespace

Wiring wire(const PinList& pins, const WiringKeys& keys) {
  Wiring wiring;
  FreePins free(pins);
  for (Bus& bus : find_buses(pins, keys.ignore)) {
    (bus.is_master ? wiring.masters : wiring.slaves).push_back(std::move(bus));
  }
  wiring.slaves = in_order(std::move(wiring.slaves), keys.slaves);
  for (const Bus& bus : wiring.slaves) free.take(bus);
  for (const Bus& bus : wiring.masters) free.take(bus);

  // The keys first, so that no name takes one of their pins.
  wiring.tied_high = free.take_named(keys.tie_high, "tie_high", true);
  wiring.clocks = free.take_named(keys.clocks.value_or(Names()), "clocks", true);
  add_lines(wiring.resets, free.take_named(keys.resets_high.value_or(Names()), "resets_high", true),
            false);
  add_lines(wiring.resets, free.take_named(keys.resets_low.value_or(Names()), "resets_low", true),
            true);
  add_lines(wiring.interrupts,
            free.take_named(keys.interrupts.value_or(Names()), "interrupts", false), {});
  if (!keys.clocks) wiring.clocks = free.take_input_bits_if(names_a_clock);
  if (!keys.resets_high && !keys.resets_low)
    add_lines(wiring.resets, free.take_input_bits_if(names_a_reset), {});
  if (!keys.interrupts) {
    const auto is_interrupt = [](const Pin& pin) {
      return !pin.is_input && pin.bits <= 64 && names_an_interrupt(pin.name);
    };
    add_lines(wiring.interrupts, free.take_if(is_interrupt), {});
  }
  std::ranges::copy(free.take_input_bits_if(names_a_clock_enable),
                    std::back_inserter(wiring.tied_high));
  wiring.tied_low = free.take_if([](const Pin& pin) { return pin.is_input; });

  if (wiring.clocks.empty()) throw Error("no input has the name of a clock; give it in `clocks`");
  return wiring;
}

std::string Wiring::text() const {
  const auto pin_text = [](const Pin& pin) { return pin.name; };
  const auto line_text = [](const Line& line) {
    return fmt::format("{} (active {})", line.pin.name, line.is_active_low ? "low" : "high");
  };
  const auto bus_text = [](const Bus& bus) {
    std::string limit;
    if (!bus.can_write()) limit = ", reads only";
    if (!bus.can_read()) limit = ", writes only";
    return fmt::format("{} ({}, {} bits{})", bus.name, name_of(bus.protocol), bus.data_bits, limit);
  };
  return line_of("clocks:", clocks, pin_text) + line_of("resets:", resets, line_text) +
         line_of("slaves:", slaves, bus_text) + line_of("masters:", masters, bus_text) +
         line_of("interrupts:", interrupts, line_text) +
         line_of("tied to 1:", tied_high, pin_text) + line_of("tied to 0:", tied_low, pin_text);
}

}  // namespace presil::rtl
