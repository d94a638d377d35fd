#include "sim/rtl/ports/pins.h"

#include <fmt/core.h>

#include <sstream>

namespace presil::rtl {

void PinList::add(std::string name, bool is_input, unsigned bits) {
  pins_.push_back({std::move(name), is_input, bits, words_});
  words_ += pins_.back().words();
}

std::string PinList::text() const {
  std::string lines;
  for (const Pin& pin : pins_)
    lines += fmt::format("{} {:d} {}\n", pin.name, pin.is_input, pin.bits);
  return lines;
}

PinList PinList::from_text(std::string_view text) {
  PinList list;
  std::istringstream lines{std::string(text)};
  for (Pin pin; lines >> pin.name >> pin.is_input >> pin.bits;) {
    list.add(pin.name, pin.is_input, pin.bits);
  }
  return list;
}

}  // namespace presil::rtl
