// From what the registers hold to the operation that a command starts.
#pragma once

#include <variant>

#include "models/base/finding.h"
#include "models/fpga/operation.h"
#include "models/fpga/register_map.h"

namespace presil::fpga {

// The operation, without its number and restarts_scale, or why the command cannot be carried out.
std::variant<Operation, Finding> decode(Interface interface, Block block,
                                        const RegisterValues& values);

// The finding for `action` ("a command for") on a part of the device that is not modelled.
Finding unsupported(std::string_view action, std::string_view part, std::uint32_t offset);

}  // namespace presil::fpga
