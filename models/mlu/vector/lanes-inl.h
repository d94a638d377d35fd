// How each element type loads, rounds and stores, in both generations. Highway includes this file
// once for each instruction set.
//
// MLU200 arithmetic: an operand or result whose exponent is all ones counts as the largest finite
// value of its sign, a result that is exactly zero is +0, and ties round away from zero.
#if defined(PRESIL_MLU_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PRESIL_MLU_LANES_INL
#undef PRESIL_MLU_LANES_INL
#else
#define PRESIL_MLU_LANES_INL
#endif

#include <array>
#include <cstring>

#include "models/mlu/vector/rounding-inl.h"

HWY_BEFORE_NAMESPACE();
namespace presil::mlu::HWY_NAMESPACE {

// Each Lanes type has load and store, and compute<op> for the four basic operations. That may take
// its operands from Raw::load, and its result is right once Raw::store or Raw::settle has rounded
// it.
template <typename Element>
struct IntLanes {
  using T = Element;
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  static constexpr bool is_real = false;
  static constexpr bool is_mlu200 = false;
  using Ieee = IntLanes;
  using Raw = IntLanes;

  static HWY_INLINE V load(const T* from) { return hn::LoadU(D(), from); }
  static HWY_INLINE void store(V v, T* to) { hn::StoreU(v, D(), to); }
  static HWY_INLINE V settle(V v) { return v; }
  template <Op op>
  static HWY_INLINE V compute(V a, V b) {
    return arithmetic<op>(a, b);
  }
};

template <bool mlu200>
struct FloatLanes {
  using T = float;
  using D = DF;
  using V = VF;
  static constexpr bool is_real = true;
  static constexpr bool is_mlu200 = mlu200;
  using Ieee = FloatLanes<false>;
  using Raw = Ieee;

  static HWY_INLINE V settle(V v) { return mlu200 ? clamp(v, 0x7f7fffff) : v; }
  static HWY_INLINE V load(const T* from) { return settle(hn::LoadU(D(), from)); }
  static HWY_INLINE void store(V v, T* to) { hn::StoreU(settle(v), D(), to); }
  template <Rounding mode>
  static HWY_INLINE void store_as(V v, T* to) {
    store(v, to);
  }

  template <Op op>
  static HWY_INLINE V compute(V a, V b) {
    const V nearest = arithmetic<op>(a, b);
    if constexpr (!mlu200) return nearest;

    // The IEEE result needs only its ties corrected, if all is finite and its excess is exact.
    if constexpr (op != Op::mul || HWY_NATIVE_FMA) {
      const V excess = excess_of<op>(a, b, nearest);
      const auto size = hn::BitCast(DU(), hn::Abs(nearest)) - hn::Set(DU(), 27U << 23);
      const auto usual = hn::RebindMask(D(), size < hn::Set(DU(), 226U << 23));  // 2^-100 to 2^126
      const V corrected = op == Op::div ? nearest : ties_away(nearest, excess);
      if (HWY_LIKELY(hn::AllTrue(D(), usual))) return corrected;

      auto exactly_zero = nearest == real(0);
      if constexpr (op == Op::mul || op == Op::div) {
        exactly_zero = hn::And(exactly_zero,
                               op == Op::mul ? hn::Or(a == real(0), b == real(0)) : a == real(0));
      }
      if (hn::AllTrue(D(), hn::Or(usual, exactly_zero)))
        return hn::IfThenElseZero(usual, corrected);
    }

    const hn::Half<DF> half;
    a = settle(a);
    b = settle(b);
    return settle(hn::Combine(DF(), in_double<op>(hn::UpperHalf(half, a), hn::UpperHalf(half, b)),
                              in_double<op>(hn::LowerHalf(half, a), hn::LowerHalf(half, b))));
  }

 private:
  // The exact result less the nearest. A quotient is a tie only if it is subnormal.
  template <Op op>
  static HWY_INLINE V excess_of(V a, V b, V nearest) {
    if constexpr (op == Op::mul) return hn::MulSub(a, b, nearest);
    const V from_b = nearest - a;  // Knuth's error term
    const V lost_of_a = a - (nearest - from_b);
    return op == Op::add ? lost_of_a + (b - from_b) : lost_of_a - (b + from_b);
  }

  // Sets the last bit of the double, so that narrowing never meets a tie.
  template <Op op, class Half>
  static HWY_INLINE Half in_double(Half a, Half b) {
    const hn::ScalableTag<double> d;
    auto wide = arithmetic<op>(hn::PromoteTo(d, a), hn::PromoteTo(d, b)) + hn::Zero(d);
    wide = hn::Or(wide, hn::BitCast(d, hn::Set(hn::RebindToUnsigned<decltype(d)>(), 1)));
    return hn::DemoteTo(hn::Half<DF>(), wide);
  }
};

// Computes in float, which has enough bits for the second rounding to be harmless.
template <bool mlu200>
struct HalfLanes {
  using T = std::uint16_t;
  using D = DF;
  using V = VF;
  static constexpr bool is_real = true;
  static constexpr bool is_mlu200 = mlu200;
  using Ieee = HalfLanes<false>;

  struct Raw {
    static HWY_INLINE V load(const T* from) { return widen(hn::LoadU(DH(), from)); }
    static HWY_INLINE void store(V v, T* to) { hn::StoreU(rounded(v), DH(), to); }
    static HWY_INLINE V settle(V v) { return widen(rounded(v)); }
  };
  static HWY_INLINE V load(const T* from) { return limit(Raw::load(from)); }
  static HWY_INLINE void store(V v, T* to) { Raw::store(limit(v), to); }
  template <Rounding mode>
  static HWY_INLINE void store_as(V v, T* to) {
    if constexpr (mlu200) v = clamp(v, largest_bits);
    hn::StoreU(mlu200 && mode == Rounding::rd ? rounded(v) : narrow_as<mode>(v), DH(), to);
  }

  template <Op op>
  static HWY_INLINE V compute(V a, V b) {
    if constexpr (!mlu200) return arithmetic<op>(a, b);
#if HWY_TARGET > HWY_AVX3
    // Only a quotient can hide an infinite operand.
    const V quick = without_negative_zero<op>(a, b);
    if (op != Op::div && HWY_LIKELY(hn::AllTrue(D(), hn::Abs(quick) <= real(65504)))) return quick;
#endif
    return limit(without_negative_zero<op>(limit(a), limit(b)));
  }

 private:
  static constexpr std::int32_t largest_bits = 0x477fe000;

  // A product of halves is exact in float.
  template <Op op>
  static HWY_INLINE V without_negative_zero(V a, V b) {
    return op == Op::mul ? hn::MulAdd(a, b, real(0)) : arithmetic<op>(a, b) + real(0);
  }
  // Any NaN is a quiet one, as all are that have been widened or computed.
  static HWY_INLINE V limit(V v) {
#if HWY_TARGET <= HWY_AVX3
    constexpr int lesser_with_first_sign = 2;
    if constexpr (mlu200) return {_mm512_range_ps(v.raw, real(65504).raw, lesser_with_first_sign)};
#endif
    return mlu200 ? clamp(v, largest_bits) : v;
  }
  static HWY_INLINE hn::Vec<DH> rounded(V v) {
    return narrow(mlu200 ? from_bits(bits_of(v) | integer(1)) : v);
  }
};

// The upper half of a float. No MLU200 has it.
struct BrainLanes {
  using T = std::uint16_t;
  using D = DF;
  using V = VF;
  static constexpr bool is_real = true;
  static constexpr bool is_mlu200 = false;
  using Ieee = BrainLanes;
  using Raw = BrainLanes;

  static HWY_INLINE V load(const T* from) {
    return from_bits(hn::ShiftLeft<16>(hn::PromoteTo(DI(), hn::LoadU(DH(), from))));
  }
  static HWY_INLINE V settle(V v) { return from_bits(rounded<Rounding::rn>(v) & integer(~0xffff)); }
  static HWY_INLINE void store(V v, T* to) { store_as<Rounding::rn>(v, to); }
  template <Rounding mode>
  static HWY_INLINE void store_as(V v, T* to) {
    hn::StoreU(hn::TruncateTo(DH(), hn::ShiftRight<16>(hn::BitCast(DU(), rounded<mode>(v)))), DH(),
               to);
  }
  template <Op op>
  static HWY_INLINE V compute(V a, V b) {
    return arithmetic<op>(a, b);
  }

 private:
  // Right in its upper half.
  template <Rounding mode>
  static HWY_INLINE VI rounded(V v) {
    const VI bits = bits_of(v);
    VI bias = integer(mode == Rounding::tz ? 0 : (mode == Rounding::rd ? 0x8000 : 0xffff));
    if constexpr (mode == Rounding::rn)
      bias = integer(0x7fff) + (hn::ShiftRight<16>(bits) & integer(1));
    if constexpr (mode == Rounding::up) bias = hn::IfThenZeroElse(bits < integer(0), bias);
    if constexpr (mode == Rounding::dn) bias = hn::IfThenElseZero(bits < integer(0), bias);
    return hn::IfThenElse(hn::RebindMask(DI(), hn::IsNaN(v)), bits | integer(0x400000),
                          bits + bias);
  }
};

template <class L>
inline constexpr std::int64_t lanes_of = hn::MaxLanes(typename L::D());

// Stores the first `count` lanes, or all if there are fewer.
template <class L>
HWY_INLINE void store_first(typename L::V v, typename L::T* to, std::int64_t count) {
  if (count >= lanes_of<L>) return L::store(v, to);
  std::array<typename L::T, lanes_of<L>> all;
  L::store(v, all.data());
  std::memcpy(to, all.data(), count * sizeof(typename L::T));
}

// NaN wins over any number.
template <Op op, class L, class V>
HWY_INLINE V extreme(V a, V b) {
  const V number = op == Op::max ? hn::Max(a, b) : hn::Min(a, b);
  if constexpr (L::is_real && !L::is_mlu200) {
    static_assert(HWY_ARCH_X86, "relies on max and min giving their second operand for a NaN");
    return hn::IfThenElse(hn::IsNaN(a), a, number);
  }
  return number;
}

// Returns Finder::find<L>(builtin) for the lanes of the builtin's number type.
template <class Finder>
Loop with_number_lanes(const Builtin& builtin, Generation generation) {
  const bool old = generation == Generation::mlu200;
  switch (builtin.type) {
    case Type::f32:
      if (old) return Finder::template find<FloatLanes<true>>(builtin);
      return Finder::template find<FloatLanes<false>>(builtin);
    case Type::f16:
      if (old) return Finder::template find<HalfLanes<true>>(builtin);
      return Finder::template find<HalfLanes<false>>(builtin);
    case Type::bf16:
      return Finder::template find<BrainLanes>(builtin);
    case Type::i32:
      return Finder::template find<IntLanes<std::int32_t>>(builtin);
    case Type::u32:
      return Finder::template find<IntLanes<std::uint32_t>>(builtin);
    case Type::i16:
      return Finder::template find<IntLanes<std::int16_t>>(builtin);
    case Type::u16:
      return Finder::template find<IntLanes<std::uint16_t>>(builtin);
    default:
      return nullptr;
  }
}

// The same for unsigned lanes of the type's width.
template <class Finder>
Loop with_bit_lanes(const Builtin& builtin) {
  const std::int64_t size = size_of(builtin.type);
  if (size == 4) return Finder::template find<IntLanes<std::uint32_t>>(builtin);
  if (size == 2) return Finder::template find<IntLanes<std::uint16_t>>(builtin);
  return Finder::template find<IntLanes<std::uint8_t>>(builtin);
}

}  // namespace presil::mlu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
