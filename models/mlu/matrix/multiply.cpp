#include "models/mlu/matrix/multiply.h"

namespace presil::mlu {

void multiply(const Product& product) {
  if (__builtin_cpu_supports("avx512dq")) return multiply_avx512(product);
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return multiply_avx2(product);
  multiply_plain(product);
}

}  // namespace presil::mlu
