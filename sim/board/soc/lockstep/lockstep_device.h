// A device's RTL and its SystemC model side by side. The program drives the RTL and sees only that.
//
// The model gets each register write first, and then runs until it has nothing left to do. So it
// reads its inputs before the RTL can overwrite them. What it writes never reaches memory: it is
// what the RTL is expected to write.
#pragma once

#include "sim/board/soc/device/device.h"

namespace presil::soc_board {

// The layout, the board and the surroundings must outlive it. Throws Error.
std::unique_ptr<Device> make_lockstep_device(const DeviceLayout& layout, const Description& board,
                                             const Settings& settings,
                                             const Surroundings& surroundings,
                                             const MemoryFor& memory_for);

}  // namespace presil::soc_board
