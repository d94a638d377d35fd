// Holds a layer's derived fields against its primary ones.
#pragma once

#include "models/fpga/field_reader.h"
#include "models/fpga/layers/command.h"

namespace presil::fpga {

// What a convolution's registers say of its blocks.
struct GivenBlocks {
  std::uint64_t windows = 0;
  std::uint64_t step = 0;
};

// Rejects the first field that disagrees with the command, if any does.
void check_derived_fields(Interface interface, const LayerCommand& command, GivenBlocks blocks,
                          FieldReader& fields);

}  // namespace presil::fpga
