// The functions of the maths library, most from glibc's libmvec.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/mlu/vector/math_simd.cpp"
#include <hwy/foreach_target.h>

#include "models/base/simd/dispatch.h"
#include "models/mlu/vector/functions-inl.h"

HWY_BEFORE_NAMESPACE();
namespace presil::mlu::HWY_NAMESPACE {

// libmvec has a version for each width, named as x86's vector function ABI says.
#undef PRESIL_WIDTH
#if HWY_TARGET <= HWY_AVX3
#define PRESIL_WIDTH "_ZGVeN16"
#elif HWY_TARGET <= HWY_AVX2
#define PRESIL_WIDTH "_ZGVdN8"
#else
#define PRESIL_WIDTH "_ZGVbN4"
#endif

namespace mvec {
using Raw = decltype(VF::raw);
Raw tan(Raw) asm(PRESIL_WIDTH "v_tanf");
Raw asin(Raw) asm(PRESIL_WIDTH "v_asinf");
Raw acos(Raw) asm(PRESIL_WIDTH "v_acosf");
Raw atan(Raw) asm(PRESIL_WIDTH "v_atanf");
Raw sinh(Raw) asm(PRESIL_WIDTH "v_sinhf");
Raw cosh(Raw) asm(PRESIL_WIDTH "v_coshf");
Raw erf(Raw) asm(PRESIL_WIDTH "v_erff");
Raw expm1(Raw) asm(PRESIL_WIDTH "v_expm1f");
Raw log1p(Raw) asm(PRESIL_WIDTH "v_log1pf");
Raw log10(Raw) asm(PRESIL_WIDTH "v_log10f");
Raw pow(Raw, Raw) asm(PRESIL_WIDTH "vv_powf");
}  // namespace mvec

namespace {

// Exact in double while the quotient is below 2^24, where its product with b has 48 bits.
HWY_INLINE VF remainder_of(VF a, VF b) {
  const auto is_easy =
      hn::And(hn::Abs(a) < hn::Abs(b) * real(0x1p24F), hn::Abs(b) < real(INFINITY));
  if (HWY_LIKELY(hn::AllTrue(DF(), is_easy))) {
    const hn::Half<DF> half;
    const auto part = [&](auto x, auto y) HWY_ATTR {
      const auto wide_x = hn::PromoteTo(hn::ScalableTag<double>(), x);
      const auto wide_y = hn::PromoteTo(hn::ScalableTag<double>(), y);
      return hn::DemoteTo(half, hn::NegMulAdd(hn::Trunc(wide_x / wide_y), wide_y, wide_x));
    };
    return hn::CopySign(hn::Combine(DF(), part(hn::UpperHalf(half, a), hn::UpperHalf(half, b)),
                                    part(hn::LowerHalf(half, a), hn::LowerHalf(half, b))),
                        a);
  }
  std::array<float, hn::MaxLanes(DF())> x;
  std::array<float, hn::MaxLanes(DF())> y;
  hn::StoreU(a, DF(), x.data());
  hn::StoreU(b, DF(), y.data());
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = std::fmod(x[i], y[i]);
  return hn::LoadU(DF(), x.data());
}

template <Op op, class L>
HWY_INLINE VF element(VF a, VF b) {
  using enum Op;
  if constexpr (op == neg) return hn::Neg(a);
  if constexpr (op == trunc) return hn::CopySign(hn::Trunc(a), a);
  if constexpr (op == round) return hn::CopySign(hn::Trunc(hn::Abs(a) + real(0x1.fffffep-2F)), a);
  if constexpr (op == sub_from) return L::template compute<sub>(b, a);
  if constexpr (op == div_into) return L::template compute<div>(b, a);
  if constexpr (op == softplus) {
    return hn::Max(real(0), a) + VF{mvec::log1p(exponential(hn::Neg(hn::Abs(a))).raw)};
  }
  if constexpr (op == tan) return {mvec::tan(a.raw)};
  if constexpr (op == asin) return {mvec::asin(a.raw)};
  if constexpr (op == acos) return {mvec::acos(a.raw)};
  if constexpr (op == atan) return {mvec::atan(a.raw)};
  if constexpr (op == sinh) return {mvec::sinh(a.raw)};
  if constexpr (op == cosh) return {mvec::cosh(a.raw)};
  if constexpr (op == erf) return {mvec::erf(a.raw)};
  if constexpr (op == expm1) return {mvec::expm1(a.raw)};
  if constexpr (op == log1p) return {mvec::log1p(a.raw)};
  if constexpr (op == log10) return {mvec::log10(a.raw)};
  if constexpr (op == pow) {
    // The products quieten a NaN, which then gives way in pow(NaN, 0) and pow(1, NaN).
    return {mvec::pow(in_order<mul>(a, real(1)).raw, in_order<mul>(b, real(1)).raw)};
  }
  if constexpr (op == rem) return remainder_of(a, b);
}

template <class L, Op op>
std::uint32_t map(const Arguments& x) {
  using T = typename L::T;
  constexpr bool has_b = op == Op::sub_from || op == Op::div_into || op == Op::pow || op == Op::rem;
  T* const dst = as<T>(x.dst);
  const T* const a = as<T>(x.a);
  const T* const b = as<T>(x.b);
  const std::int64_t n = x.n;
  const std::int64_t b_mask = x.m >= n ? -1 : 0;  // all of a scalar's line is alike
  for (std::int64_t i = 0; i < n; i += lanes_of<L>) {
    VF v = element<op, L>(L::load(a + i), has_b ? L::load(b + (i & b_mask)) : real(0));
    if constexpr (L::is_mlu200) v = hn::IfThenElse(hn::IsNaN(v), real(-NAN), v);
    L::store(v, dst + i);
  }
  return 0;
}

struct Finder {
  template <class L, std::size_t... step>
  static Loop among(Op op, std::index_sequence<step...>) {
    constexpr std::size_t first = static_cast<std::size_t>(Op::neg);
    constexpr std::array<Loop, sizeof...(step)> loops{map<L, static_cast<Op>(first + step)>...};
    return op == Op::rem ? map<L, Op::rem> : loops.at(static_cast<std::size_t>(op) - first);
  }

  template <class L>
  static Loop find(const Builtin& builtin) {
    constexpr int count = static_cast<int>(Op::pow) - static_cast<int>(Op::neg) + 1;
    if constexpr (L::is_real) return among<L>(builtin.op, std::make_index_sequence<count>());
    return nullptr;
  }
};

Loop find(const Builtin& builtin, Generation generation) {
  return with_number_lanes<Finder>(builtin, generation);
}

}  // namespace
}  // namespace presil::mlu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace presil::mlu {
PRESIL_SIMD_EXPORT(find)
}  // namespace presil::mlu

#if HWY_ONCE
namespace presil::mlu {
Loop find_math_loop(const Builtin& builtin, Generation generation) {
  return PRESIL_SIMD_DISPATCH(find)(builtin, generation);
}
}  // namespace presil::mlu
#endif
