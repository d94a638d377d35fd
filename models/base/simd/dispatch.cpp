#include "models/base/simd/dispatch.h"

namespace presil::simd {

std::vector<Target> supported_targets() {
  __builtin_cpu_init();
  // Highway compiles its AVX2 code with AES and carry-less multiplication on, too.
  if (!__builtin_cpu_supports("x86-64-v3") || !__builtin_cpu_supports("aes") ||
      !__builtin_cpu_supports("pclmul")) {
    return {HWY_SSSE3};
  }
  if (!__builtin_cpu_supports("x86-64-v4")) return {HWY_AVX2, HWY_SSSE3};
  return {HWY_AVX3, HWY_AVX2, HWY_SSSE3};
}

}  // namespace presil::simd
