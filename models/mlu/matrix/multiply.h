// The matrix product behind the tensor builtins. Its sums go in the same order on every run of one
// kind of host.
#pragma once

#include <cstdint>

namespace presil::mlu {

// out[rows][channels] += in[rows][depth] times the transpose of filters[channels][depth].
struct Product {
  void* out;
  const void* in;
  const void* filters;
  std::int64_t rows, channels, depth;
  bool in_double;  // or in float
};

void multiply(const Product& product);

// out[rows][channels] = in[rows][depth] times the filter at each offset, summed exactly.
struct ByteProduct {
  float* out;
  const std::int8_t* in;
  const std::int8_t* filters;
  const std::int32_t* offsets;
  std::int64_t rows, channels, depth;
};

// Whether this host has the instructions for it, and they take that depth.
bool can_multiply_bytes(std::int64_t depth);
void multiply_bytes(const ByteProduct& product);

// One for each instruction set.
void multiply_plain(const Product& product);
void multiply_avx2(const Product& product);
void multiply_avx512(const Product& product);

}  // namespace presil::mlu
