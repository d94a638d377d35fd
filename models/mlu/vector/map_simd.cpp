// The element functions of the elementwise builtins, and the loop that they share.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/mlu/vector/map_simd.cpp"
#include <hwy/foreach_target.h>

#include <utility>

#include "models/base/simd/dispatch.h"
#include "models/mlu/vector/functions-inl.h"

HWY_BEFORE_NAMESPACE();
namespace presil::mlu::HWY_NAMESPACE {
namespace {

template <class L>
HWY_INLINE VF truncated_sum(VF a, VF b) {
  const auto swap = hn::Abs(a) < hn::Abs(b);
  const VF sum = add_ordered<Rounding::tz>(hn::IfThenElse(swap, b, a), hn::IfThenElse(swap, a, b));
  return L::is_mlu200 ? sum + real(0) : sum;
}

template <class D, class V>
HWY_INLINE auto at_most(D, V a, V b) {
  if constexpr (hwy::IsFloat<hn::TFromD<D>>()) {
    return a <= b;
  } else {
    return hn::Not(b < a);
  }
}

// What each operation does to one vector of elements. Those with one operand ignore b.
template <Op op, class L, class V>
HWY_INLINE V element(V a, V b) {
  using enum Op;
  const typename L::D d;
  const V zero = hn::Zero(d);
  const V one = hn::Set(d, 1);
  if constexpr (op == add || op == sub || op == mul || op == div) {
    return L::template compute<op>(a, b);
  }
  if constexpr (op == max || op == min) return extreme<op, L>(a, b);
  if constexpr (op == eq) return hn::IfThenElseZero(a == b, one);
  if constexpr (op == ne) return hn::IfThenZeroElse(a == b, one);
  if constexpr (op == lt) return hn::IfThenElseZero(a < b, one);
  if constexpr (op == le) return hn::IfThenElseZero(at_most(d, a, b), one);
  if constexpr (op == gt) return hn::IfThenElseZero(b < a, one);
  if constexpr (op == ge) return hn::IfThenElseZero(at_most(d, b, a), one);
  if constexpr (op == logical_and) return hn::IfThenZeroElse(hn::Or(a == zero, b == zero), one);
  if constexpr (op == logical_or) return hn::IfThenZeroElse(hn::And(a == zero, b == zero), one);
  if constexpr (op == logical_xor) return hn::IfThenElseZero(hn::Xor(a == zero, b == zero), one);
  if constexpr (op == is_zero) return hn::IfThenElseZero(a == zero, one);
  if constexpr (op == square) return L::template compute<mul>(a, a);
  if constexpr (op == relu) return hn::IfThenZeroElse(at_most(d, a, zero), a);
  if constexpr (op == relun) return extreme<min, L>(element<relu, L>(a, b), b);
  if constexpr (op == abs) return hn::Abs(a);
  if constexpr (op == add_tz) return truncated_sum<L>(a, b);
  if constexpr (op == sign) {
    return hn::IfThenElse(hn::Abs(a) > zero, hn::CopySignToAbs(one, a), hn::Abs(a));
  }
  // A reciprocal is never a tie, so it needs no rule for one.
  if constexpr (op == recip) return one / a;
  if constexpr (op == floor) return hn::CopySign(hn::Floor(a), a);  // SSSE3 loses that of 0
  if constexpr (op == ceil) return hn::CopySign(hn::Ceil(a), a);
  if constexpr (op == fmax) return hn::IfThenElse(hn::IsNaN(b), a, hn::Max(a, b));
  if constexpr (op == fmin) return hn::IfThenElse(hn::IsNaN(b), a, hn::Min(a, b));
  if constexpr (op == hypot) return hypotenuse(a, b);
  if constexpr (op == sqrt) return hn::Sqrt(a);
  if constexpr (op == rsqrt) return one / hn::Sqrt(a);
  if constexpr (op == exp2) return power_of_two(a);
  if constexpr (op == log2) return binary_logarithm(a);
  if constexpr (op == tanh) return hyperbolic_tangent(a);
  if constexpr (op == gelu) return HWY_NAMESPACE::gelu(a);
  if constexpr (op == exp) return exponential(a);
  if constexpr (op == exp_up_to_0) return exponential(hn::IfThenZeroElse(zero < a, a));
  if constexpr (op == log) return logarithm(a);
  if constexpr (op == sigmoid) return HWY_NAMESPACE::sigmoid(a);
  if constexpr (op == sin || op == cos) return circular<op>(a);
  if constexpr (op == band) return a & b;
  if constexpr (op == bor) return a | b;
  if constexpr (op == bxor) return a ^ b;
  if constexpr (op == bnot) return hn::Not(a);
  if constexpr (op == set) return b;
}

constexpr bool has_b(Op op) {
  return op <= Op::logical_xor || op == Op::relun || op == Op::add_tz ||
         (op >= Op::fmax && op <= Op::hypot) || (op >= Op::band && op != Op::bnot);
}

// dst = (a op b) then c, where `then` is Op::nothing for all but a fusion.
template <class L, Op op, Op then = Op::nothing, bool scalar_b = false>
std::uint32_t map(const Arguments& x) {
  using T = typename L::T;
  constexpr bool computes = op <= Op::mul || op == Op::div || op == Op::square;
  using Io = std::conditional_t<computes, typename L::Raw, L>;
  constexpr std::int64_t block = line_bytes / sizeof(T);
  constexpr int unrolled = HWY_TARGET <= HWY_AVX3 ? block / lanes_of<L> : 1;
  T* const dst = as<T>(x.dst);
  const T* const a = as<T>(x.a);
  const T* const b = as<T>(x.b);
  const T* const c = as<T>(x.c);
  const std::int64_t n = x.n;
  const std::int64_t b_period = x.m;
  const std::int64_t c_period = x.c_period;
  const auto fixed = scalar_b ? Io::load(b) : hn::Zero(typename L::D());
  for (std::int64_t i = 0, j = 0, k = 0; i < n; i += block) {
#pragma clang loop unroll_count(unrolled)
    for (std::int64_t lane = 0; lane < block; lane += lanes_of<L>) {
      auto v = op == Op::set ? fixed : Io::load(a + i + lane);
      v = element<op, L>(v, has_b(op) && !scalar_b ? Io::load(b + j + lane) : fixed);
      if constexpr (then != Op::nothing)
        v = element<then, L>(Io::settle(v), Io::load(c + k + lane));
      if constexpr (op == Op::add_tz) {
        L::template store_as<Rounding::tz>(v, dst + i + lane);
      } else {
        Io::store(v, dst + i + lane);
      }
    }
    j = j + block == b_period ? 0 : j + block;
    k = k + block == c_period ? 0 : k + block;
  }
  return 0;
}

constexpr Op fusion_step(char letter) {
  return letter == 'M' ? Op::mul : (letter == 'A' ? Op::add : Op::sub);
}

template <class L, std::size_t... code>
constexpr std::array<Loop, sizeof...(code)> fusion_loops(std::index_sequence<code...>) {
  return {map<L, fusion_step(fusion_names[code][1]), fusion_step(fusion_names[code][2])>...};
}

template <class L>
std::uint32_t fusion(const Arguments& x) {
  static constexpr auto loops = fusion_loops<L>(std::make_index_sequence<fusion_names.size()>());
  return loops[x.code](x);
}

// The loop for a builtin whose operation lies between `op` and `last`.
template <class L, Op op, Op last>
Loop among(Op wanted, Operand b) {
  if constexpr (op > last) {
    return nullptr;
  } else {
    if (wanted != op) return among<L, static_cast<Op>(static_cast<int>(op) + 1), last>(wanted, b);
    // Loading a scalar again and again costs nothing, unless it must be widened each time.
    constexpr bool widens = L::is_real && sizeof(typename L::T) == 2 && has_b(op);
    if (b == Operand::scalar) return map<L, op, Op::nothing, widens>;
    return map<L, op>;
  }
}

struct Numbers {
  template <class L>
  static Loop find(const Builtin& builtin) {
    constexpr bool is_signed = L::is_real || std::is_signed_v<typename L::T>;
    if constexpr (is_signed) {
      if (builtin.op == Op::fusion) return fusion<L>;
    }
    constexpr Op last = L::is_real ? Op::cos : (is_signed ? Op::abs : Op::square);
    return among<L, Op::add, last>(builtin.op, builtin.b);
  }
};

struct Bits {
  template <class L>
  static Loop find(const Builtin& builtin) {
    return among<L, Op::band, Op::set>(builtin.shape == Shape::fill ? Op::set : builtin.op,
                                       builtin.b);
  }
};

Loop find(const Builtin& builtin, Generation generation) {
  return builtin.op <= Op::cos || builtin.op == Op::fusion
             ? with_number_lanes<Numbers>(builtin, generation)
             : with_bit_lanes<Bits>(builtin);
}

}  // namespace
}  // namespace presil::mlu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace presil::mlu {
PRESIL_SIMD_EXPORT(find)
}  // namespace presil::mlu

#if HWY_ONCE
namespace presil::mlu {
Loop find_map_loop(const Builtin& builtin, Generation generation) {
  return PRESIL_SIMD_DISPATCH(find)(builtin, generation);
}
}  // namespace presil::mlu
#endif
