// The nonlinear functions, in float. Highway includes this file once for each instruction set.
#if defined(PRESIL_MLU_FUNCTIONS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PRESIL_MLU_FUNCTIONS_INL
#undef PRESIL_MLU_FUNCTIONS_INL
#else
#define PRESIL_MLU_FUNCTIONS_INL
#endif

#include <hwy/contrib/math/math-inl.h>

#include <cmath>

#include "models/mlu/vector/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace presil::mlu::HWY_NAMESPACE {

HWY_INLINE VF exponential(VF x) {
  if (HWY_LIKELY(hn::AllTrue(DF(), hn::Abs(x) < real(104)))) return hn::Exp(DF(), x);
  return hn::IfThenElse(hn::IsNaN(x), x, hn::Exp(DF(), hn::Clamp(x, real(-105), real(89))));
}

HWY_INLINE VF logarithm(VF x) {
  const auto ordinary = hn::And(x > real(0), x < real(INFINITY));
  const VF result = hn::Log(DF(), x);
  if (HWY_LIKELY(hn::AllTrue(DF(), ordinary))) return result;
  const VF special = hn::IfThenElse(x < real(0), real(-NAN), x);
  return hn::IfThenElse(ordinary, result, hn::IfThenElse(x == real(0), real(-INFINITY), special));
}

HWY_INLINE VF sigmoid(VF x) {
  // The exponential of -|x| cannot overflow.
  const VF small = exponential(hn::Neg(hn::Abs(x)));
  return hn::IfThenElse(x < real(0), small, real(1)) / (real(1) + small);
}

inline HWY_NOINLINE VF each_lane(float (*function)(float), VF x) {
  std::array<float, hn::MaxLanes(DF())> lanes;
  hn::StoreU(x, DF(), lanes.data());
  for (float& lane : lanes) lane = function(lane);
  return hn::LoadU(DF(), lanes.data());
}

template <Op op>
HWY_INLINE VF circular(VF x) {
  // Highway's range reduction is accurate up to 39,000.
  const auto small = hn::Abs(x) < real(32768);
  const VF near = op == Op::sin ? hn::Sin(DF(), x) : hn::Cos(DF(), x);
  if (HWY_LIKELY(hn::AllTrue(DF(), small))) return near;
  return hn::IfThenElse(small, near, each_lane(op == Op::sin ? sinf : cosf, x));
}

// Exact at the integers.
HWY_INLINE VF power_of_two(VF x) {
  const VF limited = hn::Clamp(x, real(-160), real(130));
  const VI whole = hn::NearestInt(limited);
  const VF f = limited - hn::ConvertTo(DF(), whole);
  VF sum = real(1.525273380e-5F);  // the series of exp(f ln 2)
  for (const float term : {1.540353039e-4F, 1.333355815e-3F, 9.618129108e-3F, 5.550410866e-2F,
                           2.402265070e-1F, 6.931471806e-1F, 1.0F}) {
    sum = hn::MulAdd(sum, f, real(term));
  }
  const auto scale = [](VI exponent)
                         HWY_ATTR { return from_bits(hn::ShiftLeft<23>(exponent + integer(127))); };
  const VI half = hn::ShiftRight<1>(whole);
  return hn::IfThenElse(hn::IsNaN(x), x, sum * scale(half) * scale(whole - half));
}

// Exact at the powers of two, as the exponent is kept apart.
HWY_INLINE VF binary_logarithm(VF x) {
  const auto ordinary = hn::And(x >= real(0x1p-126F), x < real(INFINITY));
  const VI exponent = hn::ShiftRight<23>(bits_of(x) - integer(0x3f3504f3));
  const VF near_one = from_bits(bits_of(x) - hn::ShiftLeft<23>(exponent));
  const VF s = (near_one - real(1)) / (near_one + real(1));
  VF sum = real(2 / M_LN2 / 9);  // the series of 2 atanh(s) / ln 2
  for (const int odd : {7, 5, 3, 1})
    sum = hn::MulAdd(sum, s * s, real(static_cast<float>(2 / M_LN2 / odd)));
  const VF result = hn::MulAdd(sum, s, hn::ConvertTo(DF(), exponent));
  if (HWY_LIKELY(hn::AllTrue(DF(), ordinary))) return result;
  return hn::IfThenElse(ordinary, result, logarithm(x) * real(M_LOG2E));
}

HWY_INLINE VF hyperbolic_tangent(VF x) {
  return hn::IfThenElse(hn::Abs(x) >= real(0x1p-12F), hn::Tanh(DF(), x), x);
}

// x * sigmoid(2u) is x * (1 + tanh(u)) / 2 without its cancellation.
HWY_INLINE VF gelu(VF x) {
  const VF twice = x * hn::MulAdd(x * x, real(2 * 0.7978845608 * 0.044715), real(2 * 0.7978845608));
  return hn::IfThenElse(x < real(-20), real(-0.0F), x * sigmoid(twice));
}

// In double, where the squares cannot overflow.
HWY_INLINE VF hypotenuse(VF a, VF b) {
  const hn::Half<DF> half;
  const auto part = [&](auto x, auto y) HWY_ATTR {
    const auto wide_x = hn::PromoteTo(hn::ScalableTag<double>(), x);
    const auto wide_y = hn::PromoteTo(hn::ScalableTag<double>(), y);
    return hn::DemoteTo(half, hn::Sqrt(hn::MulAdd(wide_x, wide_x, wide_y * wide_y)));
  };
  const VF result = hn::Combine(DF(), part(hn::UpperHalf(half, a), hn::UpperHalf(half, b)),
                                part(hn::LowerHalf(half, a), hn::LowerHalf(half, b)));
  return hn::IfThenElse(hn::Or(hn::IsInf(a), hn::IsInf(b)), real(INFINITY), result);
}

}  // namespace presil::mlu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
