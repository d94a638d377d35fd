// A board's description together with what its built designs have: their wiring and their
// addresses.
#pragma once

#include "models/base/strided.h"
#include "sim/board/soc/description/board_file.h"
#include "sim/rtl/plugin/plugin.h"

namespace presil::soc_board {

struct DeviceLayout {
  DeviceEntry entry;
  const rtl::Plugin* plugin = nullptr;
  rtl::PinList pins;
  rtl::Wiring wiring;
  std::vector<Range> windows;  // of each slave port, one after another
  std::vector<Range> maps;     // of UIO: the windows, then buffers
};

struct Layout {
  Description board;
  std::vector<DeviceLayout> devices;
};

// The pages of a buffer.
Range addresses_of(const BufferEntry& buffer);

// Builds each design that has changed, and returns the libraries. Throws Error.
std::vector<std::string> build_designs(const Description& board, bool coverage);

// Loads the libraries. Throws Error, as for addresses that overlap.
Layout lay_out(Description board, const std::vector<std::string>& designs);

}  // namespace presil::soc_board
