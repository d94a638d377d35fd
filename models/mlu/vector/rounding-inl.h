// Vectors of floats, and how they narrow and round in each mode. Highway includes this file once
// for each instruction set.
#if defined(PRESIL_MLU_ROUNDING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PRESIL_MLU_ROUNDING_INL
#undef PRESIL_MLU_ROUNDING_INL
#else
#define PRESIL_MLU_ROUNDING_INL
#endif

#include <hwy/highway.h>

#include "models/mlu/vector/vector_unit.h"

HWY_BEFORE_NAMESPACE();
namespace presil::mlu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using DF = hn::ScalableTag<float>;
using DI = hn::RebindToSigned<DF>;
using DU = hn::RebindToUnsigned<DF>;
using DH = hn::Rebind<std::uint16_t, DF>;
using VF = hn::Vec<DF>;
using VI = hn::Vec<DI>;

HWY_INLINE VF real(float value) { return hn::Set(DF(), value); }
HWY_INLINE VI integer(std::int32_t value) { return hn::Set(DI(), value); }
HWY_INLINE VI bits_of(VF v) { return hn::BitCast(DI(), v); }
HWY_INLINE VF from_bits(VI v) { return hn::BitCast(DF(), v); }

// Limits the magnitude by bit pattern, so that NaN is limited too.
HWY_INLINE VF clamp(VF v, std::int32_t largest) {
  const auto positive = hn::BitCast(DU(), hn::Min(bits_of(v), integer(largest)));
  return hn::BitCast(DF(), hn::Min(positive, hn::Set(DU(), 0x80000000U | largest)));
}

// Half to float, and back with ties to even. Highway's own are wrong without F16C.
#if HWY_TARGET <= HWY_AVX2
HWY_INLINE VF widen(hn::Vec<DH> h) {
  VF v = hn::PromoteTo(DF(), hn::BitCast(hn::Rebind<hwy::float16_t, DF>(), h));
  asm("" : "+v"(v.raw));  // or clang moves comparisons back to half, where it has no instructions
  return v;
}
HWY_INLINE hn::Vec<DH> narrow(VF v) {
  return hn::BitCast(DH(), hn::DemoteTo(hn::Rebind<hwy::float16_t, DF>(), v));
}
#else
HWY_INLINE VF widen(hn::Vec<DH> h) {
  const VI wide = hn::PromoteTo(DI(), h);
  const VI magnitude = hn::ShiftLeft<13>(wide & integer(0x7fff));
  const VI special = hn::IfThenElseZero(magnitude > integer(0x0f7fffff), integer(0x7f800000));
  const VI scaled = bits_of(from_bits(magnitude) * real(0x1p112F));
  const VI quiet = hn::IfThenElseZero(magnitude > integer(0x0f800000), integer(0x00400000));
  return from_bits(scaled | special | quiet | hn::ShiftLeft<16>(wide & integer(0x8000)));
}
HWY_INLINE hn::Vec<DH> narrow(VF v) {
  const VF size = hn::Abs(v);
  const VI bits = bits_of(size);
  const VI odd = hn::ShiftRight<13>(bits) & integer(1);
  const VI normal = hn::ShiftRight<13>(bits + odd + integer(0xfff - (112 << 23)));
  // Adding 0.5 leaves a subnormal's bits at the bottom of the float.
  const VI small = bits_of(size + real(0.5F)) - bits_of(real(0.5F));
  VI h = hn::IfThenElse(bits < integer(113 << 23), small, hn::Min(normal, integer(0x7c00)));
  h = hn::IfThenElse(bits > integer(0x7f800000),
                     integer(0x7e00) | (hn::ShiftRight<13>(bits) & integer(0x1ff)), h);
  return hn::DemoteTo(DH(), h | (hn::ShiftRight<16>(bits_of(v)) & integer(0x8000)));
}
#endif

// Of two NaNs x86 keeps the first, as the RTL does. A compiler is free to swap the operands of a
// sum or a product, so these are spelled out.
template <Op op>
HWY_INLINE VF in_order(VF a, VF b) {
#if HWY_TARGET <= HWY_AVX2
  VF result;
  if constexpr (op == Op::add) asm("vaddps %2, %1, %0" : "=v"(result.raw) : "v"(a.raw), "v"(b.raw));
  if constexpr (op == Op::mul) asm("vmulps %2, %1, %0" : "=v"(result.raw) : "v"(a.raw), "v"(b.raw));
  return result;
#else
  if constexpr (op == Op::add) asm("addps %1, %0" : "+x"(a.raw) : "x"(b.raw));
  if constexpr (op == Op::mul) asm("mulps %1, %0" : "+x"(a.raw) : "x"(b.raw));
  return a;
#endif
}

template <Op op, class V>
HWY_INLINE V arithmetic(V a, V b) {
  if constexpr (std::is_same_v<V, VF> && (op == Op::add || op == Op::mul))
    return in_order<op>(a, b);
  if constexpr (op == Op::add) return a + b;
  if constexpr (op == Op::sub) return a - b;
  if constexpr (op == Op::mul) return a * b;
  if constexpr (op == Op::div) return a / b;
}

// The step, in bit patterns, from a result rounded to nearest to one rounded as `mode` says.
// `excess` is the exact value less the nearest.
template <Rounding mode>
HWY_INLINE VI directed_step(VF nearest, VF excess) {
  const VF outward = hn::Xor(excess, hn::And(nearest, hn::SignBit(DF())));
  const VI down = hn::VecFromMask(DI(), hn::RebindMask(DI(), outward < real(0)));
  const VI up = hn::IfThenElseZero(hn::RebindMask(DI(), outward > real(0)), integer(1));
  const auto negative = bits_of(nearest) < integer(0);
  if constexpr (mode == Rounding::tz) return down;
  if constexpr (mode == Rounding::oz) return up;
  if constexpr (mode == Rounding::up) return hn::IfThenElse(negative, down, up);
  if constexpr (mode == Rounding::dn) return hn::IfThenElse(negative, up, down);
}

// Moves a result that was rounded to nearest outward if it was a tie. With its last bit set, the
// excess of a tie reaches the other neighbour, and no other excess does. For 2^-100 and above.
HWY_INLINE VF ties_away(VF nearest, VF excess) {
  const VF other = nearest + from_bits(bits_of(excess) | integer(1));
  return hn::BitCast(DF(), hn::Max(hn::BitCast(DU(), nearest), hn::BitCast(DU(), other)));
}

// a + b in float, for |a| >= |b| or a == 0 (Dekker's exact error term).
template <Rounding mode>
HWY_INLINE VF add_ordered(VF a, VF b) {
  const VF sum = in_order<Op::add>(a, b);
  const VF excess = b - (sum - a);
  if constexpr (mode == Rounding::rd) {
    return hn::IfThenZeroElse(sum == real(0), ties_away(sum, excess));  // only integers come here
  } else {
    return from_bits(bits_of(sum) + directed_step<mode>(sum, excess));
  }
}

template <Rounding mode>
HWY_INLINE hn::Vec<DH> narrow_as(VF v) {
  if constexpr (mode == Rounding::rn) {
    return narrow(v);
  } else if constexpr (mode == Rounding::rd) {
    // Setting the last bit moves a tie outward, and changes no other rounding.
    return narrow(hn::IfThenElse(hn::IsInf(v), v, from_bits(bits_of(v) | integer(1))));
  } else {
    const hn::Vec<DH> nearest = narrow(v);
    const VF back = widen(nearest);
    return hn::DemoteTo(DH(), hn::PromoteTo(DI(), nearest) + directed_step<mode>(back, v - back));
  }
}

}  // namespace presil::mlu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
