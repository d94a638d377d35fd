// What the scalar builtins are made of, and min and max. Include bang.h, not this.
#ifndef PRESIL_BANG_SCALARS_H_
#define PRESIL_BANG_SCALARS_H_

#include <type_traits>

// The empty pack lets a program's own min and max, and std's, win over these.
template <typename A, typename B, typename... None>
PRESIL_BUILTIN auto min(A a, B b, None...) -> decltype(b < a ? B() : A()) {
  static_assert(sizeof...(None) == 0, "min takes two numbers");
  return b < a ? b : a;
}
template <typename A, typename B, typename... None>
PRESIL_BUILTIN auto max(A a, B b, None...) -> decltype(a < b ? B() : A()) {
  static_assert(sizeof...(None) == 0, "max takes two numbers");
  return a < b ? b : a;
}

template <typename T>
using presil_mlu_unsigned = typename std::make_unsigned<T>::type;
template <typename T>
using presil_mlu_signed = typename std::make_signed<T>::type;

template <typename T>
PRESIL_BUILTIN T* presil_mlu_after(T* pointer, int bytes) {
  return (T*)((const char*)pointer + bytes);
}

template <typename T>
PRESIL_BUILTIN T presil_mlu_quotient(T a, T b) {
  if (b == 0) return -1;
  return (T)-1 < 0 && b == (T)-1 ? -(uint64_t)a : a / b;
}

// `mode` counts tz, oz, up, dn, rd and rn from 0. Any other is the chip's own.
template <typename R>
PRESIL_BUILTIN R presil_mlu_to_integer(float x, int mode) {
  const float whole = mode == 1   ? __builtin_copysignf(__builtin_ceilf(__builtin_fabsf(x)), x)
                      : mode == 2 ? __builtin_ceilf(x)
                      : mode == 3 ? __builtin_floorf(x)
                      : mode == 4 ? __builtin_roundf(x)
                      : mode == 5 ? __builtin_rintf(x)
                                  : x;
  const float limit = (float)(1ULL << (8 * sizeof(R) - ((R)-1 < 0)));
  const float least = (R)-1 < 0 ? -limit : 0;
  if (whole >= limit) return (R)((int64_t)limit - 1);
  return whole > least ? (R)whole : (whole <= least ? (R)least : 0);
}

// From the nearest value it takes at most one step, in bit patterns.
template <typename R, typename Bits, typename T>
PRESIL_BUILTIN R presil_mlu_to_real(T a, int mode) {
#if defined(__BANG_ARCH__) && __BANG_ARCH__ < 300
  if (mode > 5) mode = 4;
#endif
  float x = (float)a;
  if (sizeof(R) < 4 && std::is_integral<T>::value && sizeof a == 4 && (double)x != (double)a) {
    // Rounds to odd, so that the rounding to 16 bits is the only one that counts.
    const bool outward = __builtin_fabs((double)x) > __builtin_fabs((double)a);
    x = __builtin_bit_cast(float, (__builtin_bit_cast(uint32_t, x) - outward) | 1);
  }
  const R nearest = (R)x;
  if (mode > 4) return nearest;
  const Bits bits = __builtin_bit_cast(Bits, nearest);
  const double size = __builtin_fabs((double)a), nearest_size = __builtin_fabsf((float)nearest);
  if (mode == 4) {
    const double next_size = __builtin_fabsf((float)__builtin_bit_cast(R, (Bits)(bits + 1)));
    return __builtin_bit_cast(R, (Bits)(bits + (size + size == nearest_size + next_size)));
  }
  const bool outward = mode == 1 || mode == (x < 0 ? 3 : 2);
  return __builtin_bit_cast(
      R, (Bits)(bits + (outward ? nearest_size < size : -(nearest_size > size))));
}

// Tells the three kinds of result apart.
template <typename R, int real_bytes = std::is_integral<R>::value ? 0 : sizeof(R)>
struct presil_mlu_result {
  template <typename T>
  PRESIL_BUILTIN R from(T a, int mode) {
    return presil_mlu_to_integer<R>((float)a, mode);
  }
};
template <typename R>
struct presil_mlu_result<R, 2> {
  template <typename T>
  PRESIL_BUILTIN R from(T a, int mode) {
    return presil_mlu_to_real<R, uint16_t>(a, mode);
  }
};
template <typename R>
struct presil_mlu_result<R, 4> {
  template <typename T>
  PRESIL_BUILTIN R from(T a, int mode) {
    return presil_mlu_to_real<R, uint32_t>(a, mode);
  }
};

template <typename R, typename T>
PRESIL_BUILTIN R presil_mlu_convert(T a, int mode) {
  return presil_mlu_result<R>::from(a, mode);
}

#endif  // PRESIL_BANG_SCALARS_H_
