// From what the registers hold to the operation that a command starts.
#pragma once

#include <variant>

#include "models/base/finding.h"
#include "models/fpga/operation.h"
#include "models/fpga/register_map.h"

namespace presil::fpga {

// An operation's function, shape and operands, or the final finding that refuses its command.
using Decoded = std::variant<Operation, Finding>;

Decoded decode_bypass(Interface interface, const RegisterValues& values);
Decoded decode_add(Interface interface, const RegisterValues& values);
// These are in layers/decode.cpp.
Decoded decode_convolution(Interface interface, const RegisterValues& values);
Decoded decode_pooling(Interface interface, const RegisterValues& values);
Decoded decode_depthwise(Interface interface, const RegisterValues& values);

// The final finding for `action` ("a command for") on a part of the device that is not modelled.
Finding unsupported(std::string_view action, std::string_view part, std::uint32_t offset);

}  // namespace presil::fpga
