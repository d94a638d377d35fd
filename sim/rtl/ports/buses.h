// Finds a design's AXI and APB ports from the names of its pins.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/rtl/ports/pins.h"

namespace presil::rtl {

enum class Protocol { axi4_lite, axi4, axi3, apb };

std::string_view name_of(Protocol protocol);

struct Bus {
  std::string name;  // what its pins' names have in common, such as "s_axi_control"
  Protocol protocol = Protocol::axi4_lite;
  bool is_master = false;  // is the design?
  unsigned data_bits = 0;
  std::map<std::string, Pin, std::less<>> signals;  // by their names in the standard: "awvalid"

  [[nodiscard]] const Pin* find(std::string_view signal) const;  // or null
  [[nodiscard]] bool can_read() const {
    return protocol == Protocol::apb || find("arvalid") != nullptr;
  }
  [[nodiscard]] bool can_write() const {
    return protocol == Protocol::apb || find("awvalid") != nullptr;
  }
};

// The pins that hold a signal of several buses side by side, as in `input [1:0] s_axi_awvalid`, and
// of how many.
std::map<std::string, unsigned> pins_of_several_buses(const PinList& pins);

// In the order of their names. Those in `ignored` are left out. Throws Error for a bus that lacks a
// signal that it needs, or has one of a wrong shape.
std::vector<Bus> find_buses(const PinList& pins, const std::vector<std::string>& ignored);

}  // namespace presil::rtl
