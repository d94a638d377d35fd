// Each vector case as a plain IEEE loop for this very processor, with every size a constant.
#define HWY_COMPILE_ONLY_STATIC
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include <algorithm>
#include <array>
#include <cfenv>
#include <cstring>
#include <numeric>

#include "testbench/bench/mlu/cases.h"

namespace presil::bench {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Half = hwy::float16_t;

constexpr hn::ScalableTag<float> df;
constexpr hn::RebindToSigned<decltype(df)> di;
constexpr hn::Rebind<Half, decltype(df)> dh;
constexpr hn::Rebind<std::int16_t, decltype(df)> ds;
constexpr hn::Rebind<std::int8_t, decltype(df)> db;
using V = hn::Vec<decltype(df)>;
constexpr int lanes = hn::MaxLanes(df);
constexpr int n = operand_floats;

V load(const float* from) { return hn::Load(df, from); }
V widened(hn::Vec<decltype(dh)> h) {
  V v = hn::PromoteTo(df, h);
  asm("" : "+v"(v.raw));  // or clang moves comparisons back to half, and is 40 times slower
  return v;
}
V load(const Half* from) { return widened(hn::Load(dh, from)); }
void store(V v, float* to) { hn::Store(v, df, to); }
void store(V v, Half* to) { hn::Store(hn::DemoteTo(dh, v), dh, to); }
V all(float value) { return hn::Set(df, value); }
auto bits(V v) { return hn::BitCast(di, v); }
V real(hn::Vec<decltype(di)> v) { return hn::BitCast(df, v); }
Half* halves(float* data) { return reinterpret_cast<Half*>(data); }

int* whole(float* data) { return reinterpret_cast<int*>(data); }
std::uint64_t* longs(float* data) { return reinterpret_cast<std::uint64_t*>(data); }
std::uint8_t* bytes(float* data) { return reinterpret_cast<std::uint8_t*>(data); }

// bfloat16, rounded to even.
std::int16_t* brains(float* data) { return reinterpret_cast<std::int16_t*>(data); }
V load(const std::int16_t* from) {
  return real(hn::ShiftLeft<16>(hn::PromoteTo(di, hn::Load(ds, from))));
}
void store(V v, std::int16_t* to) {
  const auto odd = hn::ShiftRight<16>(bits(v)) & hn::Set(di, 1);
  hn::Store(hn::DemoteTo(ds, hn::ShiftRight<16>(bits(v) + odd + hn::Set(di, 0x7fff))), ds, to);
}

template <typename To, typename From, typename Function>
void map(To* d, const From* a, const From* b, const From* c, Function function) {
  constexpr int count = operand_bytes / std::max(sizeof(To), sizeof(From));
  for (int i = 0; i < count; i += lanes)
    store(function(load(a + i), load(b + i), load(c + i)), d + i);
}

// Tracks the index in each lane, in four independent chains.
template <typename T>
void argmax(float* d, const T* a) {
  V best[4] = {all(-INFINITY), all(-INFINITY), all(-INFINITY), all(-INFINITY)};
  V where[4] = {all(0), all(0), all(0), all(0)};
  V at = hn::Iota(df, 0);
  for (int i = 0; i < static_cast<int>(operand_bytes / sizeof(T)); i += 4 * lanes) {
    for (int k = 0; k < 4; ++k, at += all(lanes)) {
      const V v = load(a + i + k * lanes);
      where[k] = hn::IfThenElse(v > best[k], at, where[k]);
      best[k] = hn::Max(v, best[k]);
    }
  }
  const V top = hn::MaxOfLanes(df, hn::Max(hn::Max(best[0], best[1]), hn::Max(best[2], best[3])));
  V first = all(INFINITY);
  for (int k = 0; k < 4; ++k)
    first = hn::Min(first, hn::IfThenElse(best[k] == top, where[k], first));
  d[0] = hn::GetLane(top);
  d[1] = hn::GetLane(hn::MinOfLanes(df, first));
}

// Calls window(output, four inputs) for 2 x 2 windows of a 16 x 16 image.
template <typename T, typename Window>
void pool(Window window) {
  constexpr int channels = 256 / sizeof(T);
  for (int out = 0; out < 64; ++out) {
    for (int c = 0; c < channels; c += lanes) {
      const int in = (out / 8 * 32 + out % 8 * 2) * channels + c;
      window(out * channels + c,
             std::array{in, in + channels, in + 16 * channels, in + 17 * channels});
    }
  }
}

template <typename T>
void sum_pool(T* d, const T* a) {
  pool<T>([=](int out, auto in) {
    store(load(a + in[0]) + load(a + in[1]) + load(a + in[2]) + load(a + in[3]), d + out);
  });
}

void transpose(float* d, const float* a) {
  const hn::Full128<float> q;
  for (int top = 0; top < 128; top += 16) {
    for (int x = 0; x < 128; x += 4) {
      for (int y = top; y < top + 16; y += 4) {
        const auto row = [&](int i) { return hn::Load(q, a + (y + i) * 128 + x); };
        const auto l0 = hn::InterleaveLower(q, row(0), row(2));
        const auto l1 = hn::InterleaveLower(q, row(1), row(3));
        const auto u0 = hn::InterleaveUpper(q, row(0), row(2));
        const auto u1 = hn::InterleaveUpper(q, row(1), row(3));
        hn::Store(hn::InterleaveLower(q, l0, l1), q, d + x * 128 + y);
        hn::Store(hn::InterleaveUpper(q, l0, l1), q, d + (x + 1) * 128 + y);
        hn::Store(hn::InterleaveLower(q, u0, u1), q, d + (x + 2) * 128 + y);
        hn::Store(hn::InterleaveUpper(q, u0, u1), q, d + (x + 3) * 128 + y);
      }
    }
  }
}

}  // namespace

// glibc's, for this width.
#if HWY_TARGET <= HWY_AVX3
#define WIDTH "_ZGVeN16"
#elif HWY_TARGET <= HWY_AVX2
#define WIDTH "_ZGVdN8"
#else
#define WIDTH "_ZGVbN4"
#endif
using Raw = decltype(V::raw);
Raw vector_erf(Raw) asm(WIDTH "v_erff");
Raw vector_pow(Raw, Raw) asm(WIDTH "vv_powf");

#define FLOATS(expression)                                                                      \
  return map(d, a, b, c, []([[maybe_unused]] V x, [[maybe_unused]] V y, [[maybe_unused]] V z) { \
    return expression;                                                                          \
  })
#define HALVES(expression)                        \
  return map(                                     \
      halves(d), halves(a), halves(b), halves(c), \
      []([[maybe_unused]] V x, [[maybe_unused]] V y, [[maybe_unused]] V z) { return expression; })

// clang-format off
void bare_vector(Vector which, float* data, float* gdram) {
  float* const a = data;
  float* const b = a + n;
  float* const c = b + n;
  float* const d = c + n;
  float* const offsets = d + 2 * n;
  const auto same = [](V x, V, V) { return x; };
  std::size_t found = 0;
  switch (which) {
    using enum Vector;
    case add_float: FLOATS(x + y);
    case add_half: HALVES(x + y);
    case add_int32: FLOATS(real(bits(x) + bits(y)));
    case mul_scalar_float: FLOATS(x * all(1.5F));
    case mul_scalar_half: HALVES(x * all(1.5F));
    case div_float: FLOATS(x / y);
    case maxequal_float: FLOATS(hn::Max(x, y));
    case lt_float: FLOATS(hn::IfThenElseZero(x < y, all(1)));
    case lt_half: HALVES(hn::IfThenElseZero(x < y, all(1)));
    case and_float: FLOATS(hn::IfThenElseZero(hn::And(x != all(0), y != all(0)), all(1)));
    case bxor_bytes: FLOATS(hn::Xor(x, y));
    case relu_float: FLOATS(hn::Max(x, all(0)));
    case relu_half: HALVES(hn::Max(x, all(0)));
    case recip_float: FLOATS(all(1) / x);
    case exp_float: FLOATS(hn::Exp(df, x));
    case log_float: FLOATS(hn::Log(df, x));
    case sigmoid_half: HALVES(all(1) / (all(1) + hn::Exp(df, hn::Neg(x))));
    case sin_float: FLOATS(hn::Sin(df, x));
    case fusion_float: FLOATS(x * y + z);
    case fusion_half: HALVES(widened(hn::DemoteTo(dh, x * y)) + z);
    case float2int32_tz: FLOATS(real(hn::ConvertTo(di, x)));
    case int322float_rn: FLOATS(hn::ConvertTo(df, bits(x)));
    case write_value: FLOATS(all(1.5F));
    case float2half_rn:
    case float2half_rd: return map(halves(d), a, b, c, same);
    case half2float: return map(d, halves(a), halves(b), halves(c), same);
    case argmax_float: return argmax(d, a);
    case argmax_half: return argmax(d, halves(a));
    case sumpool_float: return sum_pool(d, a);
    case sumpool_half: return sum_pool(halves(d), halves(a));
    case transpose_float: return transpose(d, a);
    case sqrt_float: FLOATS(hn::Sqrt(x));
    case pow2_float: FLOATS(hn::Exp(df, x * all(M_LN2)));
    case log2_float: FLOATS(hn::Log2(df, x));
    case tanh_float: FLOATS(hn::Tanh(df, x));
    case gelu_float: FLOATS(x / (all(1) + hn::Exp(df, x * hn::MulAdd(x * x, all(-0.0713548F), all(-1.5957691F)))));
    case floor_float: FLOATS(hn::Floor(x));
    case maximum_float: FLOATS(hn::Max(x, y));
    case srl_int32: FLOATS(real(hn::ShiftRight<3>(bits(x))));
    case div_int32:
      for (int i = 0; i < n; ++i) whole(d)[i] = static_cast<int>(1.0 * whole(a)[i] / whole(b)[i]);
      return;
    case int322int16:
      for (int i = 0; i < n; i += lanes) {
        hn::Store(hn::DemoteTo(ds, bits(load(a + i))), ds, reinterpret_cast<std::int16_t*>(d) + i);
      }
      return;
    case add_bfloat16: return map(brains(d), brains(a), brains(b), brains(c), [](V x, V y, V) { return x + y; });
    case float2bfloat16: return map(brains(d), a, b, c, same);
    case sum_float: {
      std::array<V, 4> sums{all(0), all(0), all(0), all(0)};
      for (int i = 0; i < n; i += 4 * lanes) {
        for (int k = 0; k < 4; ++k) sums[k] += load(a + i + k * lanes);
      }
      return store(hn::SumOfLanes(df, sums[0] + sums[1] + sums[2] + sums[3]), d);
    }
    case gt_bitindex:
      for (int i = 0; i < n; i += lanes) {
        hn::StoreMaskBits(df, load(a + i) > load(b + i), bytes(d) + i / 8);
      }
      return;
    case filter_bitindex:
      for (int i = 0; i < n; i += lanes) {
        const auto chosen = hn::LoadMaskBits(df, bytes(b) + i / 8);
        hn::StoreU(hn::Compress(load(a + i), chosen), df, d + found);
        found += hn::CountTrue(df, chosen);
      }
      break;
    case maskmove_float:
      for (int i = 0; i < n; i += lanes) hn::BlendedStore(load(a + i), load(c + i) != all(0), df, d + i);
      return;
    case lut_float:
      for (int i = 0; i < n; i += lanes) store(hn::GatherIndex(df, a, bits(load(offsets + i))), d + i);
      return;
    case mirror_float:
      for (int i = 0; i < n; i += lanes) store(hn::Reverse(df, load(a + (i ^ (128 - lanes)))), d + i);
      return;
    case rotate90_float: return transpose(d, a);
    case pad_float:
      std::memset(d, 0, operand_bytes);
      for (int y = 0; y < 14; ++y) std::memcpy(d + (16 * y + 17) * 64, a + 14 * 64 * y, 14 * 256);
      return;
    case avgpool_float: return sum_pool(d, a);
    case gather_4_bytes:
      for (int i = 0; i < n; i += lanes) store(hn::GatherOffset(df, gdram, bits(load(offsets + i))), d + i);
      return;
    case gather_256_bytes:
      for (int i = 0; i < 256; ++i) std::memcpy(d + 64 * i, bytes(gdram) + whole(offsets)[i], 256);
      return;
    case scatter_4_bytes:
      for (int i = 0; i < n; ++i) d[whole(offsets)[i] / 4] = a[i];
      return;
    case neg_float: FLOATS(hn::Neg(x));
    case erf_float: FLOATS(V{vector_erf(x.raw)});
    case pow_float: FLOATS(V{vector_pow(x.raw, y.raw)});
    case mod_float:
      for (int i = 0; i < n; ++i) d[i] = static_cast<float>(a[i] - std::trunc(1.0 * a[i] / b[i]) * b[i]);
      return;
    case softplus_float: FLOATS(hn::Log1p(df, hn::Exp(df, x)));
    case add_int8:
      for (int i = 0; i < operand_bytes; ++i) bytes(d)[i] = bytes(a)[i] + bytes(b)[i];
      return;
    case add_int64:
      for (int i = 0; i < n / 2; ++i) longs(d)[i] = longs(a)[i] + longs(b)[i];
      return;
    case float2int8_rd:
      for (int i = 0; i < n; i += lanes) {
        hn::Store(hn::DemoteTo(db, hn::NearestInt(load(a + i))), db, reinterpret_cast<std::int8_t*>(d) + i);
      }
      return;
    case int82half:
      for (int i = 0; i < 2 * n; i += lanes) {
        const auto narrow = hn::Load(db, reinterpret_cast<std::int8_t*>(a) + i);
        store(hn::ConvertTo(df, hn::PromoteTo(di, narrow)), halves(d) + i);
      }
      return;
    case add_odd:
      for (int i = 0; i < n - 9; ++i) d[i + 1] = a[i + 3] + b[i + 5];
      return;
    case transpose_points:
      for (int i = 0; i < n / 3; ++i) d[i] = a[3 * i], d[n / 3 + i] = a[3 * i + 1], d[2 * (n / 3) + i] = a[3 * i + 2];
      return;
    case memcpy_12_bytes:
      for (int i = 0; i < n / 3; ++i) std::memcpy(d + 3 * i, gdram + 5 * i, 12);
      return;
    case memset_strided:
      for (int i = 0; i < n; i += 4) std::fill_n(d + i, 3, 1.5F);
      return;
    case incseq: return std::iota(whole(d), whole(d) + n, 0);
    case rand:
      for (std::uint32_t i = 0; i < 2 * n; ++i) {
        const std::uint32_t mixed = (i ^ i >> 16) * 0x85ebca6b;
        brains(d)[i] = static_cast<std::int16_t>((mixed ^ mixed >> 13) * 0xc2b2ae35 >> 16);
      }
      return;
    case avgpool_bp:
      return pool<float>([=](int out, auto in) {
        for (int k = 0; k < 4; ++k) store(load(a + out) / all(4), d + in[k]);
      });
    case cycle_sub_float:
      for (int i = 0; i < n; i += lanes) store(load(a + i) - load(b + i % 32), d + i);
      return;
    case add_tz_float:
      std::fesetround(FE_TOWARDZERO);
      map(d, a, b, c, [](V x, V y, V) { return x + y; });
      std::fesetround(FE_TONEAREST);
      return;
    case half2int16_tz:
      for (int i = 0; i < 2 * n; i += lanes) {
        hn::Store(hn::DemoteTo(ds, hn::ConvertTo(di, load(halves(a) + i))), ds,
                  reinterpret_cast<std::int16_t*>(d) + i);
      }
      return;
    case reduce_sum_float:
      for (int i = 0; i < n; i += 32) {
        V sum = load(a + i);
        for (int k = lanes; k < 32; k += lanes) sum += load(a + i + k);
        d[i] = hn::GetLane(hn::SumOfLanes(df, sum));
      }
      return;
    case count_float:
      for (int i = 0; i < n; i += lanes) found += hn::CountTrue(df, load(c + i) != all(0));
      break;
    case findfirst1_float:
      while (found < n && hn::AllTrue(df, load(d + n + found) == all(0))) found += lanes;
      break;
    case collect_float:
      for (int i = 0; i < n; i += lanes) {
        const auto chosen = load(c + i) != all(0);
        hn::StoreU(hn::Compress(load(a + i), chosen), df, d + found);
        found += hn::CountTrue(df, chosen);
      }
      break;
    case maxpool_float:
      return pool<float>([=](int out, auto in) {
        store(hn::Max(hn::Max(load(a + in[0]), load(a + in[1])),
                      hn::Max(load(a + in[2]), load(a + in[3]))), d + out);
      });
    case maxpool_index:
      return pool<float>([=](int out, auto in) {
        V best = load(a + in[0]);
        V where = all(0);
        for (int k = 1; k < 4; ++k) {
          where = hn::IfThenElse(load(a + in[k]) > best, real(hn::Set(di, k)), where);
          best = hn::Max(best, load(a + in[k]));
        }
        store(where, d + out);
      });
    case maxpool_bp:
      return pool<float>([=](int out, auto in) {
        for (int k = 0; k < 4; ++k) {
          const auto here = hn::RebindMask(df, bits(load(c + out)) == hn::Set(di, k));
          store(hn::IfThenElseZero(here, load(a + out)), d + in[k]);
        }
      });
    case atomic_add_float:
      for (int i = 0; i < n; i += lanes) {
        const V old = load(gdram + i);
        store(old + load(a + i), gdram + i);
        store(old, d + i);
      }
      return;
    case memcpy_from_gdram:
      std::memcpy(d, gdram, operand_bytes);
      return;
    case memcpy_async_strided:
      for (int i = 0; i < 512; ++i) std::memcpy(d + i * 32, gdram + i * 64, 128);
      return;
  }
  std::memcpy(d, &found, sizeof found);
}
// clang-format on

void bare_scalar(Scalar which, float* data) { scalar_work(which, data); }

}  // namespace presil::bench
