// The product of two matrices of 8-bit integers, for the FPGA's convolution and the MLU's tensor
// builtins. Its sums are exact, and so the same on every host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "models/base/matrix/scratch.h"

namespace presil::matrix {

// The hosts' instructions take one side unsigned, so each input is stored with this added.
inline constexpr int input_offset = 128;
inline constexpr std::size_t chunk_elements = 16;
inline constexpr std::size_t max_depth = 1 << 15;

// Each row of inputs times each filter.
struct ByteProduct {
  const std::uint8_t* inputs;  // three bytes after the last row may be read
  std::size_t rows;
  std::size_t row_step;  // bytes from one row to the next
  std::span<const std::int8_t* const> filters;
  std::size_t chunk_step;  // bytes from one chunk of a filter's elements to its next
  std::size_t depth;       // elements in a row, and in a filter
};

// A block of the result. Each of its rows may be read up to a whole vector.
struct Sums {
  std::size_t first_row, rows;
  std::size_t first_filter, filters;
  const std::int32_t* values;
  std::size_t pitch;
};

// Gives `take` each block while that is in the cache. `first_filter` is a multiple of 16.
void multiply(const ByteProduct& product, Scratch& scratch,
              const std::function<void(const Sums&)>& take);

// At first true. Tests turn it off, to run the code for hosts that have no VNNI.
bool& may_use_vnni();

}  // namespace presil::matrix
