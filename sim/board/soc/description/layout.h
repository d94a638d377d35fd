// A board's description together with what its built designs have: their wiring and their
// addresses.
#pragma once

#include "models/base/strided.h"
#include "sim/board/soc/description/board_file.h"
#include "sim/rtl/plugin/plugin.h"
#include "sim/session/settings.h"
#include "util/os/error.h"

namespace presil::soc_board {

// As the CPU meets it, in a model or in RTL.
struct SlavePort {
  std::string name;
  std::uint32_t data_bytes = 0;
  bool can_read = true;
  bool can_write = true;
  bool has_strobes = true;
};

struct DeviceLayout {
  DeviceEntry entry;
  EngineKind engine = EngineKind::rtl;
  // Of its RTL, unless it runs on the model.
  const rtl::Plugin* plugin = nullptr;
  rtl::PinList pins;
  rtl::Wiring wiring;
  ModelPorts model;  // unless it runs on the RTL
  // Of what the program drives: the RTL, if that runs.
  std::vector<SlavePort> slaves;
  std::vector<std::string> masters;
  bool has_interrupt = false;
  std::vector<Range> windows;  // of each slave port, one after another
  std::vector<Range> maps;     // of UIO: the windows, then buffers

  // From an offset from its first window: "scaler.s_axi+0x14".
  [[nodiscard]] std::string name_of(std::uint64_t offset) const;
  // For the fix of a hang: the sentence that names the key `addresses`, if that could be the cause.
  [[nodiscard]] std::string advice_on_addresses() const;
};

struct Layout {
  Description board;
  std::vector<DeviceLayout> devices;
};

// The pages of a buffer.
Range addresses_of(const BufferEntry& buffer);

// Loads the designs' libraries. Throws Error, as for addresses that overlap.
Layout lay_out(const Settings& settings);

// Does that work. An Error gets the device's place in the board file.
template <typename Work>
auto for_device(const DeviceEntry& device, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error("{}: {}: {}", device.where, device.name, error.what());
  }
}

}  // namespace presil::soc_board
