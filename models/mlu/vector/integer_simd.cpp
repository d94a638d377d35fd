// Integer builtins that Highway has no operation for, as loops that the compiler vectorises.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/mlu/vector/integer_simd.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <limits>

#include "models/mlu/vector/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace presil::mlu::HWY_NAMESPACE {
namespace {

// A real quotient has enough bits to truncate rightly. That by -1 may overflow, and wraps.
template <typename T>
HWY_INLINE T quotient(T a, T b) {
  using Real = std::conditional_t<sizeof(T) == 4, double, float>;
  const bool negates = std::is_signed_v<T> && b == static_cast<T>(-1);
  const auto exact =
      static_cast<T>(static_cast<Real>(a) / static_cast<Real>(b == 0 || negates ? 1 : b));
  return b == 0 ? static_cast<T>(-1) : (negates ? static_cast<T>(0U - a) : exact);
}

template <Op op, typename T>
HWY_INLINE T element(T a, T b) {
  const unsigned shift = b & (8 * sizeof(T) - 1);
  const std::uint32_t bits = static_cast<std::make_unsigned_t<T>>(a);
  if constexpr (op == Op::div) return quotient(a, b);
  if constexpr (op == Op::rem) return bits - static_cast<std::uint32_t>(quotient(a, b)) * b;
  if constexpr (op == Op::shift_left) return bits << shift;
  if constexpr (op == Op::shift_right) return bits >> shift;
  if constexpr (op == Op::shift_signed) return static_cast<std::make_signed_t<T>>(a) >> shift;
}

template <Op op, typename T>
std::uint32_t map(const Arguments& x) {
  constexpr std::int64_t block = line_bytes / sizeof(T);
  T* const dst = as<T>(x.dst);
  const T* const a = as<T>(x.a);
  const T* const b = as<T>(x.b);
  const std::int64_t n = x.n;
  const std::int64_t step = x.m >= n ? block : 0;  // a scalar is one line
  for (std::int64_t i = 0, j = 0; i < n; i += block, j += step) {
#pragma clang loop vectorize(assume_safety)
    for (std::int64_t k = 0; k < block; ++k) dst[i + k] = element<op>(a[i + k], b[j + k]);
  }
  return 0;
}

template <typename From, typename To>
std::uint32_t saturate(const Arguments& x) {
  using Limits = std::numeric_limits<To>;
  To* const dst = as<To>(x.dst);
  const From* const src = as<From>(x.a);
  const std::int64_t n = x.n;
#pragma clang loop vectorize(assume_safety)
  for (std::int64_t i = 0; i < n; ++i) {
    dst[i] = static_cast<To>(std::min<int>(std::max<int>(src[i], Limits::min()), Limits::max()));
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

template <typename T>
Loop of_type(const Builtin& builtin) {
  switch (builtin.op) {
    case Op::div:
      return map<Op::div, T>;
    case Op::rem:
      return map<Op::rem, T>;
    case Op::shift_left:
      return map<Op::shift_left, T>;
    case Op::shift_right:
      return map<Op::shift_right, T>;
    default:
      return map<Op::shift_signed, T>;
  }
}

template <typename From>
Loop saturating(Type to) {
  if (to == Type::i32) return saturate<From, std::int32_t>;
  if (to == Type::u8) return saturate<From, std::uint8_t>;
  return to == Type::i16 ? saturate<From, std::int16_t> : saturate<From, std::int8_t>;
}

Loop find(const Builtin& builtin) {
  const Type type = builtin.type;
  if (builtin.shape == Shape::lookup) {
    return size_of(type) == 4 ? look_up<std::uint32_t> : look_up<std::uint16_t>;
  }
  if (builtin.op == Op::convert) {
    if (type == Type::u8) return saturate<std::uint8_t, std::int32_t>;
    if (type == Type::i32) return saturating<std::int32_t>(builtin.result);
    return type == Type::i16 ? saturating<std::int16_t>(builtin.result)
                             : saturating<std::int8_t>(builtin.result);
  }
  if (type == Type::i32) return of_type<std::int32_t>(builtin);
  if (type == Type::u32) return of_type<std::uint32_t>(builtin);
  return type == Type::i16 ? of_type<std::int16_t>(builtin) : of_type<std::uint16_t>(builtin);
}

}  // namespace
}  // namespace presil::mlu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace presil::mlu {
HWY_EXPORT(find);
Loop find_integer_loop(const Builtin& builtin) { return HWY_DYNAMIC_DISPATCH(find)(builtin); }
}  // namespace presil::mlu
#endif
