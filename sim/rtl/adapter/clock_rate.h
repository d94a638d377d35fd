// A clock input of a design that does not run at the board's frequency.
#pragma once

#include <string>
#include <vector>

namespace presil::rtl {

struct ClockRate {
  std::string pin;
  double mhz;
  // Those that it clocks, besides each bus with whose name the pin's name begins.
  std::vector<std::string> buses;
};

}  // namespace presil::rtl
