// A device that is a user's SystemC module. Its kernel runs only up to the module's next event, so
// time costs nothing while the module waits.
#pragma once

#include "sim/board/soc/device/device.h"

namespace presil::soc_board {

// The layout must outlive it. Throws Error.
std::unique_ptr<Device> make_model_device(const DeviceLayout& layout, const Description& board,
                                          const MemoryFor& memory_for);

}  // namespace presil::soc_board
