// Conversions between the real types and the integers, in each rounding.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/mlu/vector/convert_simd.cpp"
#include <hwy/foreach_target.h>

#include "models/base/simd/dispatch.h"
#include "models/mlu/vector/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace presil::mlu::HWY_NAMESPACE {
namespace {

// 2^exponent, for -127 to 127.
HWY_INLINE VF scale_of(std::int64_t exponent) {
  return from_bits(integer(exponent == -127 ? 1 << 22 : static_cast<int>(exponent + 127) << 23));
}

template <Rounding mode>
HWY_INLINE VF to_whole(VF x) {
  if constexpr (mode == Rounding::tz) return x;  // the conversion itself truncates
  if constexpr (mode == Rounding::oz) return hn::CopySignToAbs(hn::Ceil(hn::Abs(x)), x);
  if constexpr (mode == Rounding::up) return hn::Ceil(x);
  if constexpr (mode == Rounding::dn) return hn::Floor(x);
  if constexpr (mode == Rounding::rd) return x + hn::CopySignToAbs(real(0x1.fffffep-2F), x);
  if constexpr (mode == Rounding::rn) return hn::Round(x);
}

// Highway's conversion mends x86's result for large positive values, which takes three more steps.
HWY_INLINE VI to_int_below_limit(VF x) {
#if HWY_TARGET <= HWY_AVX3
  return VI{_mm512_cvttps_epi32(x.raw)};
#else
  return hn::ConvertTo(DI(), x);
#endif
}

// Saturates, and turns NaN into 0.
template <class From, class To, Rounding mode>
HWY_INLINE void real_to_int(const typename From::T* from, typename To::T* to, VF scale) {
  const VF x = From::load(from);
  VF scaled = x * scale;
  if constexpr (mode == Rounding::oz || mode == Rounding::up || mode == Rounding::dn) {
    // What underflows must still round away from zero; it was below 1 to begin with.
    scaled = hn::IfThenElse(scaled == real(0), x, scaled);
  }
  const VF whole = hn::IfThenZeroElse(hn::IsNaN(x), to_whole<mode>(scaled));
  const hn::Rebind<typename To::T, DF> d;
  if constexpr (std::is_same_v<typename To::T, std::uint32_t>) {
    const auto large = whole >= real(0x1p31F);
    const VF rest = hn::Max(whole - hn::IfThenElseZero(large, real(0x1p31F)), real(0));
    const VI top = bits_of(hn::IfThenElseZero(large, real(-0.0F)));
    hn::StoreU(hn::BitCast(d, hn::ConvertTo(DI(), rest) | top), d, to);
  } else if constexpr (sizeof(typename To::T) == 4) {
    hn::StoreU(hn::ConvertTo(d, whole), d, to);
  } else {
    hn::StoreU(
        hn::DemoteTo(d, to_int_below_limit(hn::Min(whole, real(hwy::LimitsMax<typename To::T>())))),
        d, to);
  }
}

template <class From, class To, Rounding mode>
HWY_INLINE void int_to_real(const typename From::T* from, typename To::T* to, VF scale) {
  const auto x = hn::LoadU(hn::Rebind<typename From::T, DF>(), from);
  VF number;
  if constexpr (sizeof(typename From::T) < 4) {
    number = hn::ConvertTo(DF(), hn::PromoteTo(DI(), x));
  } else if constexpr (std::is_same_v<typename From::T, std::uint32_t>) {
    const VF upper = hn::ConvertTo(DF(), hn::BitCast(DI(), hn::ShiftRight<8>(x))) * real(256);
    const VF lower = hn::ConvertTo(DF(), hn::BitCast(DI(), x) & integer(0xff));
    if constexpr (mode == Rounding::rn) {
      number = upper + lower;
    } else {
      number = add_ordered<mode>(upper, lower);
    }
  } else if constexpr (sizeof(typename To::T) == 2) {
    // Rounds to odd, so that the rounding to 16 bits is the only one that counts.
    const VI lost = hn::IfThenZeroElse((x & integer(0xff)) == integer(0), integer(0x100));
    const auto large = hn::Or(x > integer(1 << 24), x < integer(-(1 << 24)));
    number = hn::ConvertTo(DF(), hn::IfThenElse(large, (x & integer(~0xff)) | lost, x));
  } else if constexpr (mode == Rounding::rn) {
    number = hn::ConvertTo(DF(), x);
  } else {
    // Both parts are exact in float, so only their sum rounds.
    number = add_ordered<mode>(hn::ConvertTo(DF(), x & integer(~0xff)),
                               hn::ConvertTo(DF(), x & integer(0xff)));
  }
  VF scaled = number * scale;
  if constexpr (mode != Rounding::rn && mode != Rounding::rd) {
    // An overflow stops at the largest finite value where the rounding is toward it.
    scaled = from_bits(
        bits_of(scaled) +
        directed_step<mode>(scaled, hn::IfThenElseZero(hn::IsInf(scaled), hn::Neg(scaled))));
  }
  To::template store_as<mode>(scaled, to);
}

template <class From, class To, Rounding mode>
std::uint32_t convert(const Arguments& x) {
  const auto* const from = as<typename From::T>(x.a);
  auto* const to = as<typename To::T>(x.dst);
  const VF scale = scale_of(To::is_real ? x.position : -x.position);
  const std::int64_t n = x.n;
  for (std::int64_t i = 0; i < n; i += lanes_of<FloatLanes<false>>) {
    if constexpr (!To::is_real) {
      real_to_int<From, To, mode>(from + i, to + i, scale);
    } else if constexpr (!From::is_real) {
      int_to_real<From, To, mode>(from + i, to + i, scale);
    } else {
      To::template store_as<mode>(From::load(from + i), to + i);
    }
  }
  return 0;
}

template <class From, class To>
Loop in_mode(Rounding mode) {
  using enum Rounding;
  constexpr std::array loops{convert<From, To, tz>, convert<From, To, oz>, convert<From, To, up>,
                             convert<From, To, dn>, convert<From, To, rd>, convert<From, To, rn>};
  return loops.at(static_cast<std::size_t>(mode));
}

template <class From>
Loop to_integer(Type result, Rounding mode) {
  if (result == Type::i32) return in_mode<From, IntLanes<std::int32_t>>(mode);
  if (result == Type::i16) return in_mode<From, IntLanes<std::int16_t>>(mode);
  if (result == Type::u8) return in_mode<From, IntLanes<std::uint8_t>>(mode);
  return in_mode<From, IntLanes<std::int8_t>>(mode);
}

// What is exact, short of an overflow, has only the chip's own rounding.
template <class To, Rounding native>
Loop from_integer(Type source, Rounding mode) {
  if (source == Type::i32) return in_mode<IntLanes<std::int32_t>, To>(mode);
  if (source == Type::u8) return convert<IntLanes<std::uint8_t>, To, native>;
  if (source != Type::i16) return convert<IntLanes<std::int8_t>, To, native>;
  if constexpr (sizeof(typename To::T) == 2) return in_mode<IntLanes<std::int16_t>, To>(mode);
  return convert<IntLanes<std::int16_t>, To, native>;
}

template <bool mlu200>
Loop of_generation(const Builtin& builtin) {
  using Ieee = FloatLanes<false>;
  using Float = FloatLanes<mlu200>;
  using Half = HalfLanes<mlu200>;
  constexpr Rounding native = mlu200 ? Rounding::rd : Rounding::rn;
  const Rounding mode = builtin.rounding == Rounding::native ? native : builtin.rounding;
  const Type to = builtin.result;
  switch (builtin.type) {
    case Type::f32:
      if (to == Type::bf16) return in_mode<Ieee, BrainLanes>(mode);
      if (to == Type::u32) return in_mode<Float, IntLanes<std::uint32_t>>(mode);
      return to == Type::f16 ? in_mode<Ieee, Half>(mode) : to_integer<Float>(to, mode);
    case Type::f16:
      if (to == Type::bf16) return in_mode<HalfLanes<false>, BrainLanes>(mode);
      return to == Type::f32 ? convert<Half, Ieee, native> : to_integer<Half>(to, mode);
    case Type::bf16:
      if (to == Type::f16) return in_mode<BrainLanes, HalfLanes<false>>(mode);
      return to == Type::f32 ? convert<BrainLanes, Ieee, Rounding::rn>
                             : to_integer<BrainLanes>(to, mode);
    case Type::u32:
      return in_mode<IntLanes<std::uint32_t>, Float>(mode);
    default:
      if (to == Type::bf16) return from_integer<BrainLanes, Rounding::rn>(builtin.type, mode);
      return to == Type::f16 ? from_integer<Half, native>(builtin.type, mode)
                             : from_integer<Float, native>(builtin.type, mode);
  }
}

Loop find(const Builtin& builtin, Generation generation) {
  return generation == Generation::mlu200 ? of_generation<true>(builtin)
                                          : of_generation<false>(builtin);
}

}  // namespace
}  // namespace presil::mlu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace presil::mlu {
PRESIL_SIMD_EXPORT(find)
}  // namespace presil::mlu

#if HWY_ONCE
namespace presil::mlu {
Loop find_convert_loop(const Builtin& builtin, Generation generation) {
  return PRESIL_SIMD_DISPATCH(find)(builtin, generation);
}
}  // namespace presil::mlu
#endif
