// Conversions and a column sum that work on both MLU generations. MLU200 has no integer
// arithmetic, so there the conversions are made from float arithmetic and bit masks.
//
// All pointers are to NRAM. On MLU200 they must be aligned to 64 bytes, and counts must fill whole
// lines of 128 bytes.
#ifndef PRESIL_BANG_HELPERS_H_
#define PRESIL_BANG_HELPERS_H_

#include "bang.h"

namespace bang_helpers {

constexpr int line_bytes = 128;
constexpr int line_floats = line_bytes / sizeof(float);

// The floats from 2^23 to 2^24 are the integers, and their low 23 bits count from 0.
constexpr float two_23 = 8388608.0f;
constexpr uint32_t two_23_bits = 0x4b000000;
constexpr uint32_t low_23 = 0x007fffff;

__mlu_func__ void and_bits(void* dst, const void* src, uint32_t mask, float* line, int n) {
  __bang_write_value(line, line_floats, mask);
  __bang_cycle_band((char*)dst, (const char*)src, (char*)line, n * 4, line_bytes);
}

__mlu_func__ void or_bits(void* dst, const void* src, uint32_t mask, float* line, int n) {
  __bang_write_value(line, line_floats, mask);
  __bang_cycle_bor((char*)dst, (const char*)src, (char*)line, n * 4, line_bytes);
}

// Exact for -2^23 <= x < 2^23, and for any x from MLU300 on. `dst` may be `src`. `scratch` holds
// n + line_floats floats.
__mlu_func__ void int_to_float(float* dst, const int* src, float* scratch, int n) {
#if __BANG_ARCH__ >= 300
  (void)scratch;
  __bang_int322float_rn(dst, src, n, 0);
#else
  // x is its low 23 bits, less 2^23 if bit 23 is set. In a float of 2^23, that bit doubles it.
  float* line = scratch + n;
  and_bits(scratch, src, low_23 + 1, line, n);
  or_bits(scratch, scratch, two_23_bits, line, n);
  and_bits(dst, src, low_23, line, n);
  or_bits(dst, dst, two_23_bits, line, n);
  __bang_sub(dst, dst, scratch, n);
#endif
}

// Truncates. The range and the scratch space are those of int_to_float.
__mlu_func__ void float_to_int(int* dst, const float* src, float* scratch, int n) {
#if __BANG_ARCH__ >= 300
  (void)scratch;
  __bang_float2int32_tz(dst, src, n, 0);
#else
  float* line = scratch + n;
  float* whole = (float*)dst;
  // Adding 2^23 pushes the fraction out of the magnitude; then the sign goes back on.
  and_bits(scratch, src, 0x80000000, line, n);
  __bang_active_abs(whole, src, n);
  __bang_write_value(line, line_floats, two_23);
  __bang_cycle_add_tz(whole, whole, line, n, line_floats);
  __bang_sub_scalar(whole, whole, two_23, n);
  __bang_bor((char*)whole, (char*)whole, (char*)scratch, n * 4);

  // Adding 2^24 to the negative ones and 2^23 to the others leaves two's complement in 23 bits.
  __bang_write_zero(line, line_floats);
  __bang_cycle_lt(scratch, whole, line, n, line_floats);
  __bang_mul_scalar(scratch, scratch, two_23, n);
  __bang_add(whole, whole, scratch, n);
  __bang_add_scalar(whole, whole, two_23, n);
  and_bits(whole, whole, low_23, line, n);

  // The nine bits above are those of -1.0 and of 2.0 together.
  __bang_mul_scalar(scratch, scratch, 2 / two_23, n);
  __bang_bor((char*)whole, (char*)whole, (char*)scratch, n * 4);
  __bang_mul_scalar(scratch, scratch, -0.5f, n);  // on MLU200, 0 times it is +0
  __bang_bor((char*)whole, (char*)whole, (char*)scratch, n * 4);
#endif
}

// To nearest: ties go away from zero on MLU200, and to even later. `dst` may be `src`.
__mlu_func__ void float_to_half(half* dst, const float* src, int n) {
#if __BANG_ARCH__ >= 300
  __bang_float2half_rn(dst, src, n);
#else
  __bang_float2half_rd(dst, src, n);
#endif
}

__mlu_func__ void half_to_float(float* dst, const half* src, int n) {
  __bang_half2float(dst, src, n);
}

// Sums `rows` rows of `columns` elements into the first, with pools of at most `widest` >= 2 rows.
template <typename Element>
__mlu_func__ void sum_rows(Element* data, int rows, int columns, int widest) {
  if (rows <= 1) return;
  const int window = rows < widest ? rows : widest;
  const int groups = rows / window;
  const int rest = rows % window;
  __bang_sumpool(data, data, columns, groups * window, 1, window, 1, 1, window);
  if (rest != 0) {
    __bang_sumpool(data + groups * columns, data + groups * window * columns, columns, rest, 1,
                   rest, 1, 1, 1);
  }
  sum_rows(data, groups + (rest != 0 ? 1 : 0), columns, widest);
}

}  // namespace bang_helpers

#endif  // PRESIL_BANG_HELPERS_H_
