// The byte ranges that the board's memory is described in.
#pragma once

#include <functional>

#include "models/base/strided.h"
#include "models/fpga/params.h"

namespace presil::fpga {

using presil::Range;
using presil::Strided;
using Visit = std::function<void(Range)>;

}  // namespace presil::fpga
