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
using ::acosf;
using ::asinf;
using ::atan2f;
using ::atanf;
using ::ceilf;
using ::cosf;
using ::expf;
using ::fabsf;
using ::floorf;
using ::fmodf;
using ::log10f;
using ::logf;
using ::powf;
using ::sinf;
using ::sqrtf;
using ::tanf;
using ::tanhf;
}  // namespace std

typedef int8_t int8;
typedef int16_t int16;

// The compiler's IR pass acts on these marks.
#define __mlu_global__ __attribute__((annotate("presil.kernel")))
#define __mlu_entry__ __mlu_global__
#define __mlu_device__ __attribute__((annotate("presil.device")))
#define __mlu_func__ inline __mlu_device__
#define __mlu_vector__ __mlu_func__
#define __mlu_host__ __attribute__((annotate("presil.host")))
#define __mlu_const__ __mlu_device__ __attribute__((annotate("presil.const")))
#define __nram__ __attribute__((annotate("presil.nram")))
#define __wram__ __attribute__((annotate("presil.wram")))
#define __ldram__ __attribute__((annotate("presil.ldram")))
#define __mlu_shared__ __attribute__((annotate("presil.sram")))

extern "C" {
uint32_t presil_mlu_call(uint32_t builtin, ...);
bool presil_mlu_is_dram(const void* address);
int presil_mlu_printf(const char* format, ...);
}
void presil_mlu_launch(...) __attribute__((unavailable(
    "a launch is kernel<<<dim, type, queue>>>(...), with a cnrtDim3_t, a cnrtFunctionType_t and a "
    "cnrtQueue_t, as in kernel<<<cnrtDim3_t{4, 1, 1}, cnrtFuncTypeBlock, queue>>>(...)")));
#define __bang_printf presil_mlu_printf

#define PRESIL_BUILTIN \
  static inline __attribute__((always_inline, nodebug, unused, annotate("presil.builtin")))

// The bits of a scalar operand, as presil_mlu_call takes them.
template <typename T>
PRESIL_BUILTIN long presil_mlu_bits(T value) {
  long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  return bits;
}

#include "bang_scalars.h"

// Made from the table of builtins.
#include "bang_builtins.h"
#include "bang_fills.h"
#include "bang_registers.h"

// presil cc has hidden the command line's macros from these headers.
#ifdef PRESIL_RESTORE_USER_MACROS
PRESIL_RESTORE_USER_MACROS
#endif

#endif  // __BANG__
#endif  // PRESIL_BANG_H_
