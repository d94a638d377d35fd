// What presil connects to each port of a design.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/rtl/ports/buses.h"

namespace presil::rtl {

// The keys of a board file that override what the names say. Each has names of pins or buses.
struct WiringKeys {
  using Names = std::vector<std::string>;

  std::optional<Names> clocks;
  std::optional<Names> resets_high;  // with either kind, no other pin is a reset
  std::optional<Names> resets_low;
  std::optional<Names> interrupts;
  std::optional<Names> slaves;  // in the order of their addresses
  Names tie_high;
  Names ignore;
};

struct Wiring {
  struct Line {
    Pin pin;
    bool is_active_low = false;
  };

  std::vector<Pin> clocks;
  std::vector<Line> resets;
  std::vector<Line> interrupts;
  std::vector<Bus> slaves;
  std::vector<Bus> masters;
  std::vector<Pin> tied_high;
  std::vector<Pin> tied_low;

  // A line for each kind, for the user.
  [[nodiscard]] std::string text() const;
};

// Throws Error.
Wiring wire(const PinList& pins, const WiringKeys& keys);

}  // namespace presil::rtl
