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

// One for each instruction set.
void multiply_plain(const Product& product);
void multiply_avx2(const Product& product);
void multiply_avx512(const Product& product);

}  // namespace presil::mlu
