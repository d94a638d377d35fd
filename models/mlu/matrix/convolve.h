// The function of the matrix unit: pure arithmetic on memory.
#pragma once

#include "models/mlu/isa/builtin.h"
#include "models/mlu/isa/chip.h"
#include "models/mlu/isa/region.h"

namespace presil::mlu {

// `filters` has them in their order, some whole ones in each segment.
void convolve(Generation generation, const Builtin& builtin, const Arguments& call,
              const Region& filters);

}  // namespace presil::mlu
