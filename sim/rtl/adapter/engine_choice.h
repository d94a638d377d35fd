// From the options of a run to the design, and the core, that stand behind an FPGA board.
#pragma once

#include <memory>

#include "models/fpga/core.h"
#include "models/fpga/params.h"
#include "sim/rtl/plugin/plugin.h"
#include "sim/session/settings.h"

namespace presil::rtl {

// The one that --rtl names, or else presil's own. Throws Error if it does not fit the board.
const Plugin& chosen_plugin(const fpga::Params& params, const Settings& settings);

// Loads Verilated code only for --engine rtl or lockstep. Throws Error.
std::unique_ptr<fpga::Core> make_core(const fpga::Params& params, const Settings& settings);

}  // namespace presil::rtl
