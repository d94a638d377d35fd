// What is suspect in a layer that the engine can still compute.
#pragma once

#include "models/fpga/operation.h"
#include "sim/board/checks/messages.h"

namespace presil::fpga {

void warn_about_layer(const Operation& operation, const Layer& layer, const Report& report);

}  // namespace presil::fpga
