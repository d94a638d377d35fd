// Compares and copies the rows of two views, and nothing between the rows. Narrow rows go many at a
// time, under a mask.
#pragma once

#include <cstddef>

#include "sim/board/memory/range.h"

namespace presil::fpga {

// Each pointer is to a view's first byte.
bool same_rows(const Strided& rows, Range within, const std::byte* left, const std::byte* right);
void copy_rows(const Strided& rows, Range within, std::byte* to, const std::byte* from);

}  // namespace presil::fpga
