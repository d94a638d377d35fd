// The engines' arithmetic, as pure functions. Results are the same bits on every host, whatever
// rounding mode, flush-to-zero setting or unmasked exceptions the caller has.
#pragma once

#include <cstddef>
#include <cstdint>

#include "models/fpga/math/function.h"

namespace presil::fpga {

// `count` rows of `width` elements, `pitch` elements apart. Softmax needs an even width.
struct Rows {
  std::size_t width = 0;
  std::size_t pitch = 0;
  std::size_t count = 1;
};

// Writes each row of `out`, and leaves the padding between rows as it is. The pointers need no
// alignment; `y` is for the adds only. `out` may be an input of the same element size, but may not
// overlap one otherwise. Returns the largest magnitude written, NaN aside, as fp32 bits.
std::uint32_t compute(const Function& function, Rows rows, const std::byte* x, const std::byte* y,
                      std::byte* out);

// The scale register for that magnitude M: M/127 in the high half and 127/M in the low.
std::uint64_t scale_register(std::uint32_t magnitude);

}  // namespace presil::fpga
