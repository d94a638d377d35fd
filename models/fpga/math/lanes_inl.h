// The arithmetic of one vector of elements. Included once for each of Highway's targets.
#if defined(PRESIL_FPGA_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PRESIL_FPGA_LANES_INL_H
#undef PRESIL_FPGA_LANES_INL_H
#else
#define PRESIL_FPGA_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "models/fpga/math/function.h"
#include "models/fpga/math/logistic_table.h"

HWY_BEFORE_NAMESPACE();
namespace presil::fpga::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, logistic::segments>;
using Ints = hn::Rebind<std::int32_t, Floats>;
using Words = hn::Rebind<std::uint32_t, Floats>;
using Halves = hn::Rebind<std::int16_t, Floats>;  // fp16, as bits
using Bytes = hn::Rebind<std::int8_t, Floats>;
using Float = hn::Vec<Floats>;
using Int = hn::Vec<Ints>;

HWY_INLINE Float floats(float value) { return hn::Set(Floats(), value); }
HWY_INLINE Int ints(std::int32_t value) { return hn::Set(Ints(), value); }
HWY_INLINE Int bits_of(Float v) { return hn::BitCast(Ints(), v); }
HWY_INLINE Float from_bits(Int v) { return hn::BitCast(Floats(), v); }

// To nearest even, below 2^22. The sum has the integer in its low bits.
HWY_INLINE Int nearest_integer(Float v) {
  const Float shifter = floats(0x1.8p23F);
  return bits_of(v + shifter) - bits_of(shifter);
}

// Without F16C, Highway's own fp16 conversions truncate and know no infinity or NaN.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
HWY_INLINE Float widen(hn::Vec<Halves> half) {
  Float v = hn::PromoteTo(Floats(), hn::BitCast(hn::Rebind<hwy::float16_t, Floats>(), half));
  // Hides where v came from: clang 19 would compare it as fp16, one lane at a time.
  asm("" : "+v"(v.raw));
  return v;
}

HWY_INLINE hn::Vec<Halves> narrow(Float v) {
  return hn::BitCast(Halves(), hn::DemoteTo(hn::Rebind<hwy::float16_t, Floats>(), v));
}
#else
HWY_INLINE Float widen(hn::Vec<Halves> half) {
  const Int bits = hn::PromoteTo(Ints(), half);
  const Int magnitude = bits & ints(0x7FFF);
  const Int moved = hn::ShiftLeft<13>(magnitude);
  const Int subnormal = bits_of(hn::ConvertTo(Floats(), magnitude) * floats(0x1p-24F));
  Int wide = hn::IfThenElse(magnitude < ints(0x400), subnormal, moved + ints(112 << 23));
  wide = hn::IfThenElse(magnitude > ints(0x7BFF), moved | ints(0x7F80'0000), wide);
  wide = hn::IfThenElse(magnitude > ints(0x7C00), wide | ints(0x40'0000), wide);
  return hn::CopySignToAbs(from_bits(wide), from_bits(bits));
}

HWY_INLINE hn::Vec<Halves> narrow(Float v) {
  const Int magnitude = bits_of(hn::Abs(v));
  const Int kept = hn::ShiftRight<13>(magnitude);
  const Int normal = hn::ShiftRight<13>(magnitude - ints((112 << 23) - 0xFFF) + (kept & ints(1)));
  // Adding one half leaves a float whose last place is fp16's smallest step.
  const Int subnormal = bits_of(hn::Abs(v) + floats(0.5F)) - bits_of(floats(0.5F));
  Int half = hn::IfThenElse(magnitude < ints(113 << 23), subnormal, hn::Min(normal, ints(0x7C00)));
  half = hn::IfThenElse(magnitude > ints(0x7F80'0000), (kept & ints(0x3FF)) | ints(0x7E00), half);
  return hn::DemoteTo(Halves(), half | (hn::BroadcastSignBit(bits_of(v)) & ints(-0x8000)));
}
#endif

HWY_INLINE Float widen(hn::Vec<Ints> single) { return from_bits(single); }
HWY_INLINE Float widen(hn::Vec<Bytes> bytes) {
  return hn::ConvertTo(Floats(), hn::PromoteTo(Ints(), bytes));
}

HWY_INLINE Float half_constant(std::uint16_t bits) {
  return widen(hn::Set(Halves(), static_cast<std::int16_t>(bits)));
}

// Hosts differ in which NaN their arithmetic gives, so there is only one.
HWY_INLINE Float or_nan(Float cause, Float result) {
  return hn::IfThenElse(cause == cause, result, from_bits(ints(0x7FC0'0000)));  // NOLINT: NaN test
}

HWY_INLINE Int look_up(const logistic::Table::Column& column, Int index) {
  const auto* entries = reinterpret_cast<const std::int32_t*>(column.data());
  constexpr int lanes = static_cast<int>(hn::MaxLanes(Ints()));
  const auto indices = hn::IndicesFromVec(Ints(), index & ints(lanes - 1));
  Int found = hn::TableLookupLanes(hn::LoadU(Ints(), entries), indices);
  for (int first = lanes; first < logistic::segments; first += lanes) {
    const Int part = hn::TableLookupLanes(hn::LoadU(Ints(), entries + first), indices);
    found = hn::IfThenElse(index < ints(first), found, part);
  }
  return found;
}

// g(gain * |v|) * 2^30, and 0 past the table's end or for NaN.
HWY_INLINE Int logistic_tail(Float v, float gain) {
  using logistic::fraction_bits;
  using logistic::table;
  const auto inside = hn::Abs(v) < floats((logistic::segments - 0x1p-16F) / gain);
  // Setting the last bit moves a tie up and nothing else across one. The sum then has u, rounded,
  // in its low bits.
  const Float nudged = from_bits(bits_of(hn::Abs(v)) | ints(1));
  const Int u = bits_of(hn::MulAdd(nudged, floats(gain), floats(1 << (23 - fraction_bits))));
  const Int segment = hn::ShiftRight<fraction_bits>(u) & ints(logistic::segments - 1);
  const Int t = u & ints((1 << fraction_bits) - 1);
  Int p = look_up(table.coefficients[logistic::degree], segment);
  for (int i = logistic::degree - 1; i > 0; --i) {
    p = look_up(table.coefficients[i], segment) + hn::ShiftRight<fraction_bits>(p * t);
  }
  const auto words = [](Int lanes) HWY_ATTR { return hn::BitCast(Words(), lanes); };
  const auto sum = words(look_up(table.coefficients[0], segment)) + words(p * t);
  const Int g = hn::BitCast(Ints(), sum >> words(look_up(table.shift, segment)));
  return hn::IfThenElseZero(hn::RebindMask(Ints(), inside), g);
}

inline constexpr std::int32_t fixed_one = 1 << logistic::result_bits;

HWY_INLINE Float from_fixed(Int fixed) {
  return hn::ConvertTo(Floats(), fixed) * floats(1 / static_cast<float>(fixed_one));
}

HWY_INLINE Int fixed_sigmoid(Float v) {
  const Int g = logistic_tail(v, 1);
  return hn::IfThenElse(bits_of(v) < ints(0), g, ints(fixed_one) - g);
}

// Only the curves give the one NaN.
template <Activation activation>
HWY_INLINE Float activate(Float v, Float slope) {
  if constexpr (activation == Activation::leaky_relu) {
    const Float scaled = hn::IfThenZeroElse(slope == floats(0), slope * v);
    return hn::IfThenElse(v < floats(0), scaled, v);
  } else if constexpr (activation == Activation::sigmoid) {
    return or_nan(v, from_fixed(fixed_sigmoid(v)));
  } else if constexpr (activation == Activation::tanh) {
    const Float magnitude = from_fixed(ints(fixed_one) - hn::ShiftLeft<1>(logistic_tail(v, 2)));
    const Float result = hn::CopySignToAbs(magnitude, v);
    return or_nan(v, hn::IfThenElse(hn::Abs(v) < floats(0x1p-5F), v, result));
  } else if constexpr (activation == Activation::softmax) {
    return activate<Activation::sigmoid>(v - hn::Reverse2(Floats(), v), slope);
  } else {
    return v;
  }
}

// The same for results, as bits. Halves are twice as many to a vector.
template <typename V>
HWY_INLINE V with_one_nan(V bits) {
  const hn::DFromV<V> tag;
  using T = hn::TFromV<V>;
  constexpr T infinity = sizeof(T) == 2 ? 0x7C00 : T(0x7F80'0000);
  constexpr T nan = sizeof(T) == 2 ? 0x7E00 : T(0x7FC0'0000);
  const V magnitude = bits & hn::Set(tag, hwy::LimitsMax<T>());
  return hn::IfThenElse(magnitude > hn::Set(tag, infinity), hn::Set(tag, nan), bits);
}

// A kernel maps a vector of In from each input to a vector of Out. Both hold bits, as integers.

template <typename Tag>
struct Copy {
  using In = Tag;
  using Out = Tag;
  explicit Copy(const Function& /*function*/) {}
  HWY_INLINE auto operator()(hn::Vec<In> x, hn::Vec<In> /*y*/) const { return x; }
};

template <typename From, typename To, Activation activation>
struct Convert {
  using In = From;
  using Out = To;
  explicit Convert(const Function& function) : slope(half_constant(function.slope)) {}
  HWY_INLINE auto operator()(hn::Vec<In> x, hn::Vec<In> /*y*/) const {
    Float v = widen(x);
    if constexpr (activation != Activation::none) v = activate<activation>(v, slope);
    if constexpr (hwy::IsSame<To, Halves>()) {
      return narrow(v);
    } else {
      return bits_of(v);
    }
  }
  Float slope;
};

template <Activation activation>
struct AddHalves {
  using In = Halves;
  using Out = Halves;
  explicit AddHalves(const Function& function)
      : const0(half_constant(function.const0)),
        const1(half_constant(function.const1)),
        slope(half_constant(function.slope)) {}
  // Both products are exact, so a fused multiply-add gives the same bits as a separate one.
  HWY_INLINE auto operator()(hn::Vec<In> x, hn::Vec<In> y) const {
    return narrow(activate<activation>(hn::MulAdd(const0, widen(x), const1 * widen(y)), slope));
  }
  Float const0, const1, slope;
};

// Works out all 256 results, and then looks them up.
struct SigmoidBytes {
  using In = hn::ScalableTag<std::int8_t>;
  using Out = In;

  explicit SigmoidBytes(const Function& function) {
    std::iota(levels.begin(), levels.end(), 0);
    for (std::size_t i = 0; i < levels.size(); i += hn::MaxLanes(Bytes())) {
      const Float v = widen(hn::LoadU(Bytes(), &levels[i])) * half_constant(function.slope);
      const Int level =
          hn::ShiftRight<24>(hn::ShiftRight<6>(fixed_sigmoid(v)) * ints(127) + ints(1 << 23));
      const auto is_number = hn::RebindMask(Ints(), v == v);  // NOLINT: NaN test
      hn::StoreU(hn::DemoteTo(Bytes(), hn::IfThenElseZero(is_number, level)), Bytes(), &levels[i]);
    }
  }

  template <int first, int count>
  [[nodiscard]] HWY_INLINE hn::Vec<In> among(hn::Vec<In> x) const {
    if constexpr (count == 16) {
      return hn::TableLookupBytes(hn::LoadDup128(In(), &levels[first]), x & hn::Set(In(), 15));
    } else {
      return hn::IfThenElse(hn::TestBit(x, hn::Set(In(), static_cast<std::int8_t>(count / 2))),
                            among<first + count / 2, count / 2>(x), among<first, count / 2>(x));
    }
  }

  HWY_INLINE auto operator()(hn::Vec<In> x, hn::Vec<In> /*y*/) const { return among<0, 256>(x); }

  alignas(16) std::array<std::int8_t, 256> levels;
};

// Works on whole vectors of bytes, as even and odd lanes of ever wider types, with no shuffle.
struct AddBytes {
  using In = hn::ScalableTag<std::int8_t>;
  using Out = In;
  using Shorts = hn::ScalableTag<std::int16_t>;
  using Longs = hn::ScalableTag<std::int32_t>;
  using Reals = hn::ScalableTag<float>;
  using Short = hn::Vec<Shorts>;

  static HWY_INLINE Short shorts(int value) {
    return hn::Set(Shorts(), static_cast<std::int16_t>(value));
  }

  explicit AddBytes(const Function& function)
      : lowest(shorts(function.activation == Activation::none ? -127 : 0)) {
    int a = (function.const0 & 0x7F) - (function.const0 & 0x80);
    int b = (function.const1 & 0x7F) - (function.const1 & 0x80);
    // These limits change no result.
    auto q = std::bit_cast<float>(function.quantizer);
    q = std::abs(q) >= 0x1p-20F ? std::clamp(q, -127.0F, 127.0F) : 0;
    if (a + b == -256) {  // the only constants whose sum can overflow 16 bits
      a = b = -64;
      q *= 2;
    }
    const0 = shorts(a * 256);
    const1 = shorts(b * 256);
    factor = hn::Set(Reals(), q * 0x1p-16F);
    may_overflow = std::abs(q) * static_cast<float>(std::abs(a) + std::abs(b)) > 255;
    limit = shorts(may_overflow ? static_cast<int>(128 / std::abs(q)) + 1 : 0);
  }

  // From the high half of each lane to the low half. Setting the last bit moves a tie away from
  // zero and nothing else across one, and the addition then rounds to an integer.
  [[nodiscard]] HWY_INLINE auto quantize(hn::Vec<Longs> sum) const {
    const auto t = hn::BitCast(Longs(), hn::ConvertTo(Reals(), sum) * factor) | hn::Set(Longs(), 1);
    return hn::BitCast(Longs(), hn::BitCast(Reals(), t) + hn::Set(Reals(), 0x1.8p23F));
  }

  // From the high byte of each lane to the low byte.
  [[nodiscard]] HWY_INLINE Short add(Short x, Short y) const {
    Short sum = hn::MulHigh(x, const0) + hn::MulHigh(y, const1);
    if (HWY_UNLIKELY(may_overflow)) sum = hn::Clamp(sum, hn::Neg(limit), limit);
    const auto sums = hn::BitCast(Longs(), sum);
    const auto even = quantize(hn::ShiftLeft<16>(sums));
    const auto odd = hn::ShiftLeft<16>(quantize(sums & hn::Set(Longs(), -0x10000)));
    const auto both = hn::OrAnd(odd, even, hn::Set(Longs(), 0xFFFF));
    return hn::Clamp(hn::BitCast(Shorts(), both), lowest, shorts(127));
  }

  HWY_INLINE auto operator()(hn::Vec<In> x_bytes, hn::Vec<In> y_bytes) const {
    const Short x = hn::BitCast(Shorts(), x_bytes);
    const Short y = hn::BitCast(Shorts(), y_bytes);
    const Short even = add(hn::ShiftLeft<8>(x), hn::ShiftLeft<8>(y));
    const Short odd = add(x & shorts(0xFF00), y & shorts(0xFF00));
    return hn::BitCast(Out(), hn::OrAnd(hn::ShiftLeft<8>(odd), even, shorts(0xFF)));
  }

  Short const0, const1, lowest;
  bool may_overflow;  // can a product pass 16 bits?
  Short limit;        // a sum that saturates the result, and does not
  hn::Vec<Reals> factor;
};

}  // namespace presil::fpga::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
