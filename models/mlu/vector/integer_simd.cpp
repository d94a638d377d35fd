// Integer builtins that Highway has no operation for, as loops that the compiler vectorises.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/mlu/vector/integer_simd.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <limits>

#include "models/base/simd/dispatch.h"
#include "models/mlu/vector/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace presil::mlu::HWY_NAMESPACE {
namespace {

// A real quotient has enough bits to truncate rightly. That by -1 may overflow, and wraps.
template <typename T>
HWY_INLINE T quotient(T a, T b) {
  using Real = std::conditional_t<sizeof(T) == 4, double, float>;
  using Exact = std::conditional_t<sizeof(T) == 8, T, Real>;
  const bool negates = std::is_signed_v<T> && b == static_cast<T>(-1);
  const auto exact =
      static_cast<T>(static_cast<Exact>(a) / static_cast<Exact>(b == 0 || negates ? 1 : b));
  const auto negated = static_cast<T>(0U - static_cast<std::make_unsigned_t<T>>(a));
  return b == 0 ? static_cast<T>(-1) : (negates ? negated : exact);
}

template <Op op, typename T>
HWY_INLINE T element(T a, T b, T c) {
  using enum Op;
  using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  const unsigned shift = b & (8 * sizeof(T) - 1);
  const Bits bits = static_cast<std::make_unsigned_t<T>>(a);
  if constexpr (op == add) return bits + b;
  if constexpr (op == sub) return bits - b;
  if constexpr (op == mul) return bits * b;
  if constexpr (op == max) return std::max(a, b);
  if constexpr (op == min) return std::min(a, b);
  if constexpr (op == eq) return a == b;
  if constexpr (op == ne) return a != b;
  if constexpr (op == lt) return a < b;
  if constexpr (op == le) return a <= b;
  if constexpr (op == gt) return a > b;
  if constexpr (op == ge) return a >= b;
  if constexpr (op == logical_and) return (a != 0) & (b != 0);
  if constexpr (op == logical_or) return (a | b) != 0;
  if constexpr (op == logical_xor) return (a != 0) != (b != 0);
  if constexpr (op == abs) return a < 0 ? 0 - bits : bits;
  if constexpr (op == neg) return 0 - bits;
  if constexpr (op == band) return a & b;
  if constexpr (op == bor) return a | b;
  if constexpr (op == bxor) return a ^ b;
  if constexpr (op == bnot) return ~bits;
  if constexpr (op == div) return quotient(a, b);
  if constexpr (op == rem) return bits - static_cast<Bits>(quotient(a, b)) * b;
  if constexpr (op == shift_left) return bits << shift;
  if constexpr (op == shift_right) return bits >> shift;
  if constexpr (op == shift_signed) return static_cast<std::make_signed_t<T>>(a) >> shift;
  if constexpr (op == increment) return a >= b ? 0 : bits + 1;
  if constexpr (op == decrement) return a == 0 || a > b ? b : bits - 1;
  if constexpr (op == swap_if) return a == b ? c : a;
}

template <Op op, typename T>
std::uint32_t map(const Arguments& x) {
  constexpr std::int64_t block = line_bytes / sizeof(T);
  constexpr bool has_b = op != Op::abs && op != Op::neg && op != Op::bnot;
  using Loose [[gnu::aligned(1)]] = T;  // a kernel goes on after a misaligned operand
  Loose* const dst = as<T>(x.dst);
  const Loose* const a = as<T>(x.a);
  const Loose* const b = has_b ? as<T>(x.b) : a;
  const Loose* const c = op == Op::swap_if ? as<T>(x.c) : b;
  const std::int64_t n = x.n;
  const std::int64_t period = x.m;
  for (std::int64_t i = 0, j = 0; i < n; i += block, j = j + block == period ? 0 : j + block) {
#pragma clang loop vectorize(assume_safety)
    for (std::int64_t k = 0; k < block; ++k) dst[i + k] = element<op>(a[i + k], b[j + k], c[j + k]);
  }
  return 0;
}

template <typename From, typename To>
std::uint32_t saturate(const Arguments& x) {
  using Limits = std::numeric_limits<To>;
  using LooseTo [[gnu::aligned(1)]] = To;
  using LooseFrom [[gnu::aligned(1)]] = From;
  LooseTo* const dst = as<To>(x.dst);
  const LooseFrom* const src = as<From>(x.a);
  const std::int64_t n = x.n;
#pragma clang loop vectorize(assume_safety)
  for (std::int64_t i = 0; i < n; ++i) {
    const From value = src[i];
    if constexpr (sizeof(To) > sizeof(From)) {
      dst[i] = static_cast<To>(+value);
    } else {
      dst[i] = static_cast<To>(std::min<int>(std::max<int>(value, Limits::min()), Limits::max()));
    }
  }
  return 0;
}

template <typename T>
std::uint32_t count_up(const Arguments& x) {
  using Loose [[gnu::aligned(1)]] = T;
  Loose* const dst = as<T>(x.dst);
  for (int i = 0, n = static_cast<int>(x.n); i < n; ++i) dst[i] = static_cast<T>(i);
  return 0;
}

// A hash of each element's number, by MurmurHash3's final mix.
std::uint32_t draw(const Arguments& x) {
  using Loose [[gnu::aligned(1)]] = std::uint16_t;
  Loose* const dst = as<std::uint16_t>(x.dst);
  const auto seed = static_cast<std::uint32_t>(x.b * 0x9e3779b97f4a7c15 >> 32);
  const auto n = static_cast<std::uint32_t>(x.n);
  for (std::uint32_t i = 0; i < n; ++i) {
    std::uint32_t mixed = seed + i;
    mixed = (mixed ^ mixed >> 16) * 0x85ebca6b;
    mixed = (mixed ^ mixed >> 13) * 0xc2b2ae35;
    dst[i] = mixed >> 16;
  }
  return 0;
}

template <typename T>
std::uint32_t look_up(const Arguments& x) {
  T* const dst = as<T>(x.dst);
  const T* const indices = as<T>(x.a);
  const T* const table = as<T>(x.b);
  const auto size = static_cast<std::uint32_t>(x.m);
  const std::int64_t n = x.n;
#pragma clang loop vectorize(assume_safety)
  for (std::int64_t i = 0; i < n; ++i) {
    const std::uint32_t index = indices[i];
    const T found = table[static_cast<std::int32_t>(std::min(index, size - 1))];
    dst[i] = index < size ? found : 0;
  }
  return 0;
}

std::pair<std::uint32_t, std::uint32_t> find_range(std::span<const std::uint32_t> numbers) {
  std::uint32_t lowest = UINT32_MAX;
  std::uint32_t highest = 0;
#pragma clang loop interleave_count(4)
  for (const std::uint32_t number : numbers) {
    lowest = std::min(lowest, number);
    highest = std::max(highest, number);
  }
  return {lowest, highest};
}

template <typename T, Op... ops>
Loop among(Op wanted) {
  for (const auto& [op, loop] : {std::pair<Op, Loop>(ops, map<ops, T>)...}) {
    if (op == wanted) return loop;
  }
  return nullptr;
}

// Highway's lanes do the common operations on 16 and 32 bits.
template <typename T>
Loop of_type(Op op) {
  using enum Op;
  if (const Loop loop = among<T, div, rem, shift_left, shift_right, shift_signed, neg>(op))
    return loop;
  if constexpr (sizeof(T) == 2 || sizeof(T) == 4) {
    return among<T, increment, decrement, swap_if>(op);
  } else {
    if (op >= band) return among<std::uint64_t, band, bor, bxor, bnot>(op);
    return among<T, add, sub, mul, max, min, eq, ne, lt, le, gt, ge, logical_and, logical_or,
                 logical_xor, abs>(op);
  }
}

template <typename From>
Loop saturating(Type to) {
  if (size_of(to) == 8) return saturate<From, std::int64_t>;
  if (to == Type::i32) return saturate<From, std::int32_t>;
  if (to == Type::u8) return saturate<From, std::uint8_t>;
  return to == Type::i16 ? saturate<From, std::int16_t> : saturate<From, std::int8_t>;
}

template <typename T>
Loop find_for(const Builtin& builtin) {
  if constexpr (sizeof(T) < 8) {
    if (builtin.op == Op::convert) return saturating<T>(builtin.result);
  }
  return of_type<T>(builtin.op);
}

Loop find(const Builtin& builtin) {
  const std::int64_t size = size_of(builtin.type);
  if (builtin.shape == Shape::lookup)
    return size == 4 ? look_up<std::uint32_t> : look_up<std::uint16_t>;
  if (builtin.op == Op::sequence)
    return size == 4 ? count_up<std::int32_t> : count_up<std::int64_t>;
  if (builtin.op == Op::random) return draw;
  switch (builtin.type) {
      // clang-format off
    case Type::i64: return find_for<std::int64_t>(builtin);
    case Type::u64: return find_for<std::uint64_t>(builtin);
    case Type::i32: return find_for<std::int32_t>(builtin);
    case Type::u32: return find_for<std::uint32_t>(builtin);
    case Type::i16: return find_for<std::int16_t>(builtin);
    case Type::u16: return find_for<std::uint16_t>(builtin);
    case Type::u8: return find_for<std::uint8_t>(builtin);
    default: return find_for<std::int8_t>(builtin);
      // clang-format on
  }
}

}  // namespace
}  // namespace presil::mlu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace presil::mlu {
PRESIL_SIMD_EXPORT(find_range)
PRESIL_SIMD_EXPORT(find)
}  // namespace presil::mlu

#if HWY_ONCE
namespace presil::mlu {
std::pair<std::uint32_t, std::uint32_t> range_of(std::span<const std::uint32_t> numbers) {
  return PRESIL_SIMD_DISPATCH(find_range)(numbers);
}
Loop find_integer_loop(const Builtin& builtin) { return PRESIL_SIMD_DISPATCH(find)(builtin); }
}  // namespace presil::mlu
#endif
