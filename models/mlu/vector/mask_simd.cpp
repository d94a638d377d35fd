// Builtins that count, find or choose elements by a mask.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/mlu/vector/mask_simd.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <bit>

#include "models/base/simd/dispatch.h"
#include "models/mlu/vector/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace presil::mlu::HWY_NAMESPACE {
namespace {

// Which of the first `count` lanes are not zero. For a real type, -0 is zero too.
template <class D, bool is_real>
HWY_INLINE hn::Mask<D> nonzero(const hn::TFromD<D>* from, std::int64_t count) {
  using T = hn::TFromD<D>;
  const auto significant = hn::Set(D(), static_cast<T>(hwy::LimitsMax<T>() >> (is_real ? 1 : 0)));
  const auto mask = (hn::LoadU(D(), from) & significant) != hn::Zero(D());
  if (count >= static_cast<std::int64_t>(hn::MaxLanes(D()))) return mask;
  return hn::And(mask, hn::FirstN(D(), count));
}

template <class L, bool is_real>
std::uint32_t count(const Arguments& x) {
  using D = typename L::D;
  constexpr std::int64_t step = lanes_of<L>;
  const auto* const from = as<typename L::T>(x.a);
  std::size_t total = 0;
  std::int64_t i = 0;
  for (; i + 4 * step <= x.n; i += 4 * step) {
#pragma unroll
    for (int k = 0; k < 4; ++k)
      total += hn::CountTrue(D(), nonzero<D, is_real>(from + i + k * step, step));
  }
  for (; i < x.n; i += step) total += hn::CountTrue(D(), nonzero<D, is_real>(from + i, x.n - i));
  return total;
}

// Of the bits from number m up to number n.
std::uint32_t count_bits(const Arguments& x) {
  std::uint32_t total = 0;
  for (std::int64_t begin = x.m; begin < x.n;) {
    const std::int64_t bits = std::min<std::int64_t>(64 - begin % 8, x.n - begin);
    std::uint64_t some = 0;
    std::memcpy(&some, as(x.a + begin / 8), sizeof some);
    total += hwy::PopCount(some >> begin % 8 << (64 - bits));
    begin += bits;
  }
  return total;
}

template <class L, bool is_real>
std::uint32_t first(const Arguments& x) {
  using D = typename L::D;
  constexpr std::int64_t step = lanes_of<L>;
  const auto* const from = as<typename L::T>(x.a);
  std::int64_t i = 0;
  for (; i + 2 * step <= x.n; i += 2 * step) {
    const auto either =
        hn::Or(nonzero<D, is_real>(from + i, step), nonzero<D, is_real>(from + i + step, step));
    if (!hn::AllFalse(D(), either)) break;
  }
  for (; i < x.n; i += step) {
    const std::intptr_t lane = hn::FindFirstTrue(D(), nonzero<D, is_real>(from + i, x.n - i));
    if (lane >= 0) return i + lane;
  }
  return 0xffffffff;
}

template <class L, bool is_real>
std::uint32_t last(const Arguments& x) {
  using D = typename L::D;
  constexpr std::int64_t step = lanes_of<L>;
  const auto* const from = as<typename L::T>(x.a);
  for (std::int64_t i = (x.n - 1) / step * step; i >= 0; i -= step) {
    const auto found = nonzero<D, is_real>(from + i, x.n - i);
    if (hn::AllFalse(D(), found)) continue;
    std::array<std::uint8_t, 8> bits{};
    hn::StoreMaskBits(D(), found, bits.data());
    return i + std::bit_width(std::bit_cast<std::uint64_t>(bits)) - 1;
  }
  return 0xffffffff;
}

// A bit for each element that is not zero. The last byte is filled up with zeros.
template <class L>
std::uint32_t to_bits(const Arguments& x) {
  using D = typename L::D;
  constexpr std::int64_t step = lanes_of<L>;
  const auto* const from = as<typename L::T>(x.a);
  const std::int64_t n = x.n;
  for (std::int64_t i = 0; i < n; i += 64) {
    std::uint64_t all = 0;
#pragma unroll
    for (std::int64_t k = 0; k < 64; k += step) {
      std::array<std::uint8_t, 8> bits{};
      hn::StoreMaskBits(D(), nonzero<D, false>(from + i + k, step), bits.data());
      all |= std::bit_cast<std::uint64_t>(bits) << k;
    }
    if (n - i >= 64) {
      std::memcpy(as(x.dst + i / 8), &all, sizeof all);
    } else {
      all &= (std::uint64_t{1} << (n - i)) - 1;
      std::memcpy(as(x.dst + i / 8), &all, (n - i + 7) / 8);
    }
  }
  return 0;
}

template <class D>
HWY_INLINE hn::Mask<D> set_bits(Arguments::Word bits, std::uint64_t first, std::int64_t count) {
  std::uint64_t some = 0;
  std::memcpy(&some, as(bits) + first / 8, sizeof some);
  if constexpr (hn::MaxLanes(D()) < 8) some >>= first % 8;
  const auto mask = hn::LoadMaskBits(D(), reinterpret_cast<const std::uint8_t*>(&some));
  if (HWY_LIKELY(count >= static_cast<std::int64_t>(hn::MaxLanes(D())))) return mask;
  return hn::And(mask, hn::FirstN(D(), count));
}

// Writes the packed elements and nothing after them, and returns their number.
template <class L, bool is_real, bool bit_mask = false>
std::uint32_t collect(const Arguments& x) {
  using T = typename L::T;
  using D = hn::Rebind<T, DU>;
  constexpr std::int64_t step = hn::MaxLanes(DU());
  const T* const from = as<T>(x.a);
  const T* const mask = as<T>(x.b);
  T* const to = as<T>(x.dst);
  const std::int64_t n = x.n;
  std::size_t total = 0;
  for (std::int64_t i = 0; i < n; i += step) {
    const auto chosen =
        bit_mask ? set_bits<D>(word(mask), i, n - i) : nonzero<D, is_real>(mask + i, n - i);
    const auto v = hn::LoadU(D(), from + i);
    const std::size_t kept = hn::CountTrue(D(), chosen);
    auto packed = v;
    if constexpr (sizeof(T) == 4) {
      packed = hn::Compress(v, chosen);
    } else {
      // Only the newest processors can compress 16-bit lanes.
      const auto wide = hn::PromoteTo(DU(), hn::VecFromMask(D(), chosen)) != hn::Zero(DU());
      packed = hn::TruncateTo(D(), hn::Compress(hn::PromoteTo(DU(), v), wide));
    }
    hn::BlendedStore(packed, hn::FirstN(D(), kept), D(), to + total);
    total += kept;
  }
  return total;
}

template <class L, bool is_real, bool bit_mask = false>
std::uint32_t move_masked(const Arguments& x) {
  using T = typename L::T;
  const typename L::D d;
  const T* const from = as<T>(x.a);
  const T* const mask = as<T>(x.b);
  T* const to = as<T>(x.dst);
  const std::int64_t n = x.n;
  for (std::int64_t i = 0; i < n; i += lanes_of<L>) {
    using D = typename L::D;
    const auto chosen =
        bit_mask ? set_bits<D>(word(mask), i, n - i) : nonzero<D, is_real>(mask + i, n - i);
    hn::BlendedStore(hn::LoadU(d, from + i), chosen, d, to + i);
  }
  return 0;
}

struct Finder {
  template <class L, bool is_real>
  static Loop masked(Op op) {
    if (op == Op::count) return count<L, is_real>;
    if (op == Op::move) return move_masked<L, is_real>;
    if (op == Op::last) return last<L, is_real>;
    return op == Op::first ? first<L, is_real> : collect<L, is_real>;
  }

  template <class L>
  static Loop find(const Builtin& builtin) {
    if constexpr (sizeof(typename L::T) > 1) {
      if (builtin.shape == Shape::compare_to_bits) return to_bits<L>;
      if (builtin.shape == Shape::search && builtin.bit_mask) return count_bits;
      if (builtin.bit_mask)
        return builtin.op == Op::move ? move_masked<L, false, true> : collect<L, false, true>;
      return is_real(builtin.type) ? masked<L, true>(builtin.op) : masked<L, false>(builtin.op);
    }
    return nullptr;
  }
};

Loop find(const Builtin& builtin) { return with_bit_lanes<Finder>(builtin); }

}  // namespace
}  // namespace presil::mlu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace presil::mlu {
PRESIL_SIMD_EXPORT(find)
}  // namespace presil::mlu

#if HWY_ONCE
namespace presil::mlu {
Loop find_mask_loop(const Builtin& builtin) { return PRESIL_SIMD_DISPATCH(find)(builtin); }
}  // namespace presil::mlu
#endif
