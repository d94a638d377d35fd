// Does a range lie within a live buffer?
#pragma once

#include <optional>

#include "sim/board/checks/messages.h"
#include "sim/board/memory/buffer_map.h"

namespace presil::fpga {

// The out-of-bounds, use-after-free or bad-address finding for `bytes` at `address`, if any.
// `action` begins its message, as in "a flush covers".
std::optional<Finding> address_problem(const BufferMap& buffers, std::uint64_t address,
                                       std::uint64_t bytes,
                                       const std::function<std::string()>& action);

// An input that shares bytes with the output, unless an element-wise engine works on them in place.
std::optional<Finding> overlap_problem(const Buffer& buffer, const Operation& operation,
                                       const Operand& input);

}  // namespace presil::fpga
