// What the MLU benchmark times: each case as a kernel, and as a bare loop on the host.
#pragma once

#include <cstddef>
#include <cstdint>

// A name, and the call. d, a, b and c are float operands of n elements, or `bytes` bytes; H, I and
// the like give them another type. FROM_300 marks what MLU200 lacks.
#define VECTOR_CASES(X)                                                                     \
  X(add_float, __bang_add(d, a, b, n))                                                      \
  X(add_half, __bang_add(H(d), H(a), H(b), 2 * n))                                          \
  X(add_int32, FROM_300(__bang_add(I(d), I(a), I(b), n)))                                   \
  X(mul_scalar_float, __bang_mul_scalar(d, a, 1.5f, n))                                     \
  X(mul_scalar_half, __bang_mul_scalar(H(d), H(a), 1.5f, 2 * n))                            \
  X(cycle_sub_float, __bang_cycle_sub(d, a, b, n, 32))                                      \
  X(add_tz_float, __bang_add_tz(d, a, b, n))                                                \
  X(div_float, __bang_div(d, a, b, n))                                                      \
  X(maxequal_float, __bang_maxequal(d, a, b, n))                                            \
  X(lt_float, __bang_lt(d, a, b, n))                                                        \
  X(lt_half, __bang_lt(H(d), H(a), H(b), 2 * n))                                            \
  X(and_float, __bang_and(d, a, b, n))                                                      \
  X(bxor_bytes, __bang_bxor(B(d), B(a), B(b), bytes))                                       \
  X(relu_float, __bang_relu(d, a, n))                                                       \
  X(relu_half, __bang_relu(H(d), H(a), 2 * n))                                              \
  X(recip_float, __bang_recip(d, a, n))                                                     \
  X(exp_float, __bang_active_exphp(d, a, n))                                                \
  X(log_float, __bang_active_loghp(d, a, n))                                                \
  X(sigmoid_half, __bang_active_sigmoid(H(d), H(a), 2 * n))                                 \
  X(sin_float, __bang_sin(d, a, n))                                                         \
  X(fusion_float, FROM_300(__bang_fusion(FUSION_FMA, d, a, b, c, n, n)))                    \
  X(fusion_half, FROM_300(__bang_fusion(FUSION_FMA, H(d), H(a), H(b), H(c), 2 * n, 2 * n))) \
  X(float2half_rn, FROM_300(__bang_float2half_rn(H(d), a, n)))                              \
  X(float2half_rd, __bang_float2half_rd(H(d), a, n))                                        \
  X(half2float, __bang_half2float(d, H(a), n))                                              \
  X(float2int32_tz, __bang_float2int32_tz(I(d), a, n, 0))                                   \
  X(half2int16_tz, __bang_half2int16_tz((int16_t*)d, H(a), 2 * n, 0))                       \
  X(int322float_rn, FROM_300(__bang_int322float_rn(d, I(a), n, 0)))                         \
  X(write_value, __bang_write_value(d, n, 1.5f))                                            \
  X(argmax_float, __bang_argmax(d, a, n))                                                   \
  X(argmax_half, __bang_argmax(H(d), H(a), 2 * n))                                          \
  X(reduce_sum_float, __bang_reduce_sum(d, a, n))                                           \
  X(count_float, __bang_count((uint32_t*)d, c, n))                                          \
  X(findfirst1_float, __bang_findfirst1((uint32_t*)d, d + n, n))                            \
  X(collect_float, __bang_collect(d, a, c, n))                                              \
  X(sumpool_float, __bang_sumpool(d, a, 64, 16, 16, 2, 2, 2, 2))                            \
  X(sumpool_half, __bang_sumpool(H(d), H(a), 128, 16, 16, 2, 2, 2, 2))                      \
  X(maxpool_float, __bang_maxpool(d, a, 64, 16, 16, 2, 2, 2, 2))                            \
  X(maxpool_index, __bang_maxpool_index((uint32_t*)d, a, 64, 16, 16, 2, 2, 2, 2))           \
  X(maxpool_bp, __bang_maxpool_bp(d, a, I(c), 64, 16, 16, 2, 2, 2, 2))                      \
  X(transpose_float, __bang_transpose(d, a, 128, 128))                                      \
  X(sqrt_float, __bang_sqrt(d, a, n))                                                       \
  X(pow2_float, __bang_pow2(d, a, n))                                                       \
  X(log2_float, __bang_log2(d, a, n))                                                       \
  X(tanh_float, __bang_active_tanh(d, a, n))                                                \
  X(gelu_float, __bang_active_gelu(d, a, n))                                                \
  X(floor_float, __bang_floor(d, a, n))                                                     \
  X(maximum_float, __bang_maximum(d, a, b, n))                                              \
  X(srl_int32, FROM_300(__bang_srl(I(d), I(a), 3, n)))                                      \
  X(div_int32, FROM_300(__bang_div(I(d), I(a), I(b), n)))                                   \
  X(int322int16, FROM_300(__bang_int322int16((int16_t*)d, I(a), n, 0, 0)))                  \
  X(add_bfloat16, FROM_300(__bang_add(BF(d), BF(a), BF(b), 2 * n)))                         \
  X(float2bfloat16, FROM_300(__bang_float2bfloat16_rn(BF(d), a, n)))                        \
  X(sum_float, d[0] = __bang_sum(a, n))                                                     \
  X(gt_bitindex, __bang_gt_bitindex(d, a, b, n))                                            \
  X(filter_bitindex, __bang_filter_bitindex(d, a, b, n))                                    \
  X(maskmove_float, __bang_maskmove(d, a, c, n))                                            \
  X(lut_float, FROM_300(__bang_lut(d, offsets, a, n, n)))                                   \
  X(mirror_float, __bang_mirror(d, a, 128, 128))                                            \
  X(rotate90_float, __bang_rotate90(d, a, 128, 128))                                        \
  X(pad_float, __bang_pad(d, a, 64, 14, 14, 1, 1))                                          \
  X(avgpool_float, __bang_avgpool(d, a, 64, 16, 16, 2, 2, 2, 2))                            \
  X(gather_4_bytes, FROM_300(__gather(d, gdram, offsets, 4, GDRAM2NRAM, 4, n)))             \
  X(gather_256_bytes, FROM_300(__gather(d, gdram, offsets, 256, GDRAM2NRAM, 256, 256)))     \
  X(scatter_4_bytes, FROM_300(__scatter(d, a, offsets, 4, NRAM2NRAM, 4, n)))                \
  X(neg_float, __bang_neg(d, a, n))                                                         \
  X(erf_float, __cn_vector_erf_f32(n, d, a))                                                \
  X(pow_float, FROM_300(__cn_vector_pow_f32(n, d, a, b)))                                   \
  X(mod_float, FROM_300(__cn_vector_mod_f32(n, d, a, b)))                                   \
  X(softplus_float, __bang_taylor4_softplus(d, a, b, c, n))                                 \
  X(add_int8, FROM_300(__bang_add(B(d), B(a), B(b), bytes)))                                \
  X(add_int64, FROM_300(__cn_vector_add_s64(n / 2, L(d), L(a), L(b))))                      \
  X(float2int8_rd, __bang_float2int8_rd((int8_t*)d, a, n, 0))                               \
  X(int82half, __bang_int82half(H(d), (int8_t*)a, 2 * n, 0))                                \
  X(incseq, FROM_300(__bang_incseq(I(d), n)))                                               \
  X(rand, __bang_rand((int16_t*)d, 2 * n))                                                  \
  X(avgpool_bp, __bang_avgpool_bp(d, a, 64, 16, 16, 2, 2, 2, 2))                            \
  X(add_odd, FROM_300(__bang_add(d + 1, a + 3, b + 5, n - 9)))                              \
  X(transpose_points, FROM_300(__bang_transpose(d, a, n / 3, 3)))                           \
  X(memcpy_12_bytes, __memcpy(d, gdram, 12, GDRAM2NRAM, 12, 20, n / 3 - 1))                 \
  X(memset_strided, __memset_nram(d, 3, 1.5f, 16, n / 4 - 1))                               \
  X(atomic_add_float, __bang_atomic_add(d, gdram, a, n))                                    \
  X(memcpy_from_gdram, __memcpy(d, gdram, bytes, GDRAM2NRAM))                               \
  X(memcpy_async_strided, __memcpy_async(d, gdram, 128, GDRAM2NRAM, 128, 256, 511))

// A name, the types of the result and of the operands, the sides of the input, its channels, the
// window's side, and the number of filters. One pixel makes an mlp, and one column a matmul.
#define MATRIX_CASES(X)                                \
  X(matmul_float, float, float, 128, 1, 256, 1, 128)   \
  X(matmul_float_odd, float, float, 37, 1, 80, 1, 100) \
  X(matmul_half, half, half, 128, 1, 256, 1, 128)      \
  X(matmul_int8, half, int8_t, 256, 1, 256, 1, 256)    \
  X(matmul_int16, float, int16_t, 128, 1, 256, 1, 128) \
  X(conv_float, float, float, 18, 18, 64, 3, 64)       \
  X(conv_int8, float, int8_t, 18, 18, 64, 3, 64)       \
  X(mlp_float, float, float, 1, 1, 256, 1, 256)        \
  X(mlp_int8, float, int8_t, 1, 1, 512, 1, 256)

namespace presil::bench {

#define ENUMERATOR(name, ...) name,
enum class Vector { VECTOR_CASES(ENUMERATOR) };
enum class Matrix { MATRIX_CASES(ENUMERATOR) };
#undef ENUMERATOR

inline constexpr int operand_bytes = 64 << 10;
inline constexpr int operand_floats = operand_bytes / 4;
// a, b, c, d, one of zeros, and one of random multiples of 4 below operand_floats.
inline constexpr int all_floats = 6 * operand_floats;

enum class Scalar { matmul, histogram, collatz, saxpy };

// The same source runs in a kernel and on the host. `data` has all_floats elements.
static inline void scalar_work(Scalar which, float* data) {
  constexpr int n = operand_floats;
  const float* const a = data;
  const float* const b = data + n;
  float* const d = data + 3 * n;
  if (which == Scalar::matmul) {
    for (int i = 0; i < 64 * 64; ++i) {
      float sum = 0;
      for (int k = 0; k < 64; ++k) sum += a[i / 64 * 64 + k] * b[k * 64 + i % 64];
      d[i] = sum;
    }
  }
  if (which == Scalar::histogram) {
    for (int i = 0; i < n; ++i) d[static_cast<int>(a[i] * 1000) % 256] += b[i];
  }
  if (which == Scalar::collatz) {
    for (int i = 1; i < 300; ++i) {
      int steps = 0;
      for (unsigned x = i; x != 1; ++steps) x = x % 2 == 0 ? x / 2 : 3 * x + 1;
      d[i] = static_cast<float>(steps);
    }
  }
  if (which == Scalar::saxpy) {
    for (int i = 0; i < n; ++i) d[i] = a[i] * 3 + b[i];
  }
}

// kernels.mlu. Each launches one kernel, which first loads `data` and then repeats its work.
void launch_vector(Vector which, const float* data, float* gdram, int repeats);
void launch_matrix(Matrix which, const float* data, int repeats);
void launch_scalar(Scalar which, float* data, bool in_nram, int repeats);
void launch_small_builtins(const float* data, int tasks, int repeats);
void launch_printing(int lines);
void launch_empty(int tasks);

// out = a + b on 32 cores, which take tiles of that many floats in turns.
enum class Whole { plain, pipelined, strided, padded, scalar };
void launch_whole(Whole which, float* out, const float* a, const float* b, int floats, int tile);

// bare_loops.cpp
void bare_vector(Vector which, float* data, float* gdram);
void bare_scalar(Scalar which, float* data);

// bare_products.cpp
void bare_matrix(Matrix which, const float* data);

// systemc_wait.cpp: makes that many timed waits, among the threads of a running platform.
void systemc_waits(int count);

}  // namespace presil::bench
