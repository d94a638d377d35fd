// The BANG C language: its attributes, types and built-in variables. `presil cc` includes this
// before each .mlu file. Other C++ gets the runtime and the type `half` from it.
#ifndef PRESIL_BANG_H_
#define PRESIL_BANG_H_

#include "cnrt.h"

#if defined(__PRESIL_CC__)
typedef __fp16 half;
#elif defined(__FLT16_MAX__)
typedef _Float16 half;
#endif

#ifdef __PRESIL_CC__
typedef __bf16 bfloat16_t;
#endif

#ifdef __BANG__

// Kernels use these without including them.
#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// GCC 12's library lacks these names.
namespace std {
using ::ceilf;
using ::cosf;
using ::expf;
using ::fabsf;
using ::floorf;
using ::fmodf;
using ::logf;
using ::powf;
using ::sinf;
using ::sqrtf;
using ::tanhf;
}  // namespace std

// The compiler's IR pass acts on these marks.
#define __mlu_global__ __attribute__((annotate("presil.kernel")))
#define __mlu_entry__ __mlu_global__
#define __mlu_device__ __attribute__((annotate("presil.device")))
#define __mlu_func__ inline __mlu_device__
#define __mlu_vector__ __mlu_func__
#define __mlu_host__ __attribute__((annotate("presil.host")))
#define __mlu_const__ __mlu_device__
#define __nram__ __attribute__((annotate("presil.nram")))
#define __wram__ __attribute__((annotate("presil.wram")))
#define __ldram__ __attribute__((annotate("presil.ldram")))
#define __mlu_shared__ __attribute__((annotate("presil.sram")))

extern "C" {
uint32_t presil_mlu_call(uint32_t builtin, ...);
bool presil_mlu_is_dram(const void* address);
int presil_mlu_printf(const char* format, ...);
}
#define __bang_printf presil_mlu_printf

#define PRESIL_BUILTIN static inline __attribute__((always_inline, nodebug, unused))

// The bits of a scalar operand, as presil_mlu_call takes them.
template <typename T>
PRESIL_BUILTIN long presil_mlu_bits(T value) {
  long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  return bits;
}

PRESIL_BUILTIN float presil_mlu_round_out(float x) {
  return __builtin_copysignf(__builtin_ceilf(__builtin_fabsf(x)), x);
}

PRESIL_BUILTIN int32_t presil_mlu_saturate(float whole, int32_t most = INT32_MAX) {
  if (whole >= most + 1.0) return most;
  return whole > -most - 1.0 ? (int32_t)whole : (whole < 0 ? -most - 1 : 0);
}

// `mode` counts tz, oz, up, dn, rd and rn from 0. Any other is the chip's own.
PRESIL_BUILTIN half presil_mlu_to_half(float x, int mode) {
#if defined(__BANG_ARCH__) && __BANG_ARCH__ < 300
  if (mode > 5) mode = 4;
#endif
  const uint32_t bits = __builtin_bit_cast(uint32_t, x);
  if (mode == 4 && __builtin_isfinite(x)) return (half) __builtin_bit_cast(float, bits | 1);
  const half nearest = (half)x;
  if (mode > 3) return nearest;
  const float size = __builtin_fabsf(x), nearest_size = __builtin_fabsf(nearest);
  const bool outward = mode == 1 || mode == (x < 0 ? 3 : 2);
  const int step = outward ? nearest_size < size : -(nearest_size > size);
  return __builtin_bit_cast(half, (uint16_t)(__builtin_bit_cast(uint16_t, nearest) + step));
}

// Made from the table of builtins.
#include "bang_builtins.h"
#include "bang_registers.h"

#endif  // __BANG__
#endif  // PRESIL_BANG_H_
