// Builtins that search or rearrange elements without changing them.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/mlu/vector/layout_simd.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <bit>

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
HWY_INLINE hn::Mask<D> set_bits(Arguments::Word bits, std::int64_t first, std::int64_t count) {
  std::uint64_t some = 0;
  std::memcpy(&some, as(bits + first / 8), sizeof some);
  some >>= first % 8;
  return hn::And(hn::LoadMaskBits(D(), reinterpret_cast<const std::uint8_t*>(&some)),
                 hn::FirstN(D(), std::min<std::int64_t>(count, hn::MaxLanes(D()))));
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
        bit_mask ? set_bits<D>(x.b, i, n - i) : nonzero<D, is_real>(mask + i, n - i);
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

// Transposes a square of 128-bit rows: each round interleaves its upper half with its lower.
template <typename T>
HWY_INLINE void transpose_tile(const T* from, std::int64_t from_row, T* to, std::int64_t to_row) {
  constexpr int side = 16 / sizeof(T);
  const hn::Full128<T> d;
  std::array<hn::Vec<decltype(d)>, side> rows;
#pragma unroll
  for (int i = 0; i < side; ++i) rows[i] = hn::LoadU(d, from + i * from_row);
#pragma unroll
  for (int round = 1; round < side; round *= 2) {
    const auto before = rows;
#pragma unroll
    for (int i = 0; i < side / 2; ++i) {
      rows[2 * i] = hn::InterleaveLower(d, before[i], before[i + side / 2]);
      rows[2 * i + 1] = hn::InterleaveUpper(d, before[i], before[i + side / 2]);
    }
  }
#pragma unroll
  for (int i = 0; i < side; ++i) hn::StoreU(rows[i], d, to + i * to_row);
}

// A quarter turn is a transposition that reads the rows, or writes them, from the last to the
// first.
template <typename T, Op op>
std::uint32_t transpose(const Arguments& call) {
  constexpr std::int64_t side = 16 / sizeof(T);
  constexpr std::int64_t band = 64 / sizeof(T);  // rows that fill a cache line of the result
  const std::int64_t height = call.height;
  const std::int64_t width = call.width;
  const T* const from = as<T>(call.a) + (op == Op::rotate90 ? (height - 1) * width : 0);
  T* const to = as<T>(call.dst) + (op == Op::rotate270 ? (width - 1) * height : 0);
  const std::int64_t from_row = op == Op::rotate90 ? -width : width;
  const std::int64_t to_row = op == Op::rotate270 ? -height : height;
  const std::int64_t tiled_height = height / side * side;
  const std::int64_t tiled_width = width / side * side;
  for (std::int64_t top = 0; top < tiled_height; top += band) {
    const std::int64_t bottom = std::min(top + band, tiled_height);
    for (std::int64_t x = 0; x < tiled_width; x += side) {
      for (std::int64_t y = top; y < bottom; y += side) {
        transpose_tile(from + y * from_row + x, from_row, to + x * to_row + y, to_row);
      }
    }
  }
  for (std::int64_t y = 0; y < height; ++y) {
    for (std::int64_t x = y < tiled_height ? tiled_width : 0; x < width; ++x) {
      to[x * to_row + y] = from[y * from_row + x];
    }
  }
  return 0;
}

// The operands are apart.
template <typename T>
std::uint32_t mirror(const Arguments& call) {
  const std::int64_t width = call.width;
  for (std::int64_t y = 0; y < call.height; ++y) {
    const T* __restrict const from = as<T>(call.a) + y * width;
    T* __restrict const to = as<T>(call.dst) + y * width;
    for (std::int64_t x = 0; x < width; ++x) to[x] = from[width - 1 - x];
  }
  return 0;
}

template <std::size_t fixed_bytes>
HWY_INLINE void move_each(const Arguments& call) {
  const Arguments::Word to_stride = call.dst_stride;
  const Arguments::Word from_stride = call.src_stride;
  const std::size_t bytes = fixed_bytes != 0 ? fixed_bytes : call.n;
  Arguments::Word to = call.dst;
  Arguments::Word from = call.a;
  for (std::int64_t left = call.segnum; left >= 0; --left, to += to_stride, from += from_stride) {
    std::memmove(as(to), as(from), bytes);
  }
}

// One row of a strided copy. A size that the compiler knows needs no call for each segment.
std::uint32_t copy_row(const Arguments& call) {
  switch (call.n) {
      // clang-format off
    case 1: move_each<1>(call); break;
    case 2: move_each<2>(call); break;
    case 4: move_each<4>(call); break;
    case 8: move_each<8>(call); break;
    case 16: move_each<16>(call); break;
    case 32: move_each<32>(call); break;
    case 64: move_each<64>(call); break;
    case 128: move_each<128>(call); break;
    case 256: move_each<256>(call); break;
    default: move_each<0>(call);
      // clang-format on
  }
  return 0;
}

template <bool gathers, std::size_t fixed_bytes>
HWY_INLINE void move_listed(const Arguments& call) {
  const Arguments x = call;
  const std::size_t bytes = fixed_bytes != 0 ? fixed_bytes : x.n;
  const auto move = [&](std::int64_t near, std::int64_t far) {
    std::memmove(as(x.dst + (gathers ? near : far)), as(x.a + (gathers ? far : near)), bytes);
  };
  const auto* const far = as<std::uint32_t>(x.b);
  if (x.c != 0) {
    for (std::int64_t i = 0; i < x.height; ++i) move(as<std::uint32_t>(x.c)[i], far[i]);
    return;
  }
#pragma unroll 4
  for (std::int64_t i = 0; i < x.height; ++i) move(i * x.dst_stride, far[i]);
}

// b lists the offsets of one side. c lists those of the other, unless they go by the stride.
template <bool gathers>
std::uint32_t copy_listed(const Arguments& call) {
  switch (call.n) {
      // clang-format off
    case 2: move_listed<gathers, 2>(call); break;
    case 4: move_listed<gathers, 4>(call); break;
    case 8: move_listed<gathers, 8>(call); break;
    case 16: move_listed<gathers, 16>(call); break;
    default: move_listed<gathers, 0>(call);
      // clang-format on
  }
  return 0;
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
        bit_mask ? set_bits<D>(x.b, i, n - i) : nonzero<D, is_real>(mask + i, n - i);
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
    if (builtin.op == Op::rotate90) return transpose<typename L::T, Op::rotate90>;
    if (builtin.op == Op::rotate270) return transpose<typename L::T, Op::rotate270>;
    if (builtin.shape == Shape::arrange) return mirror<typename L::T>;
    if constexpr (sizeof(typename L::T) > 1) {
      if (builtin.shape == Shape::compare_to_bits) return to_bits<L>;
      if (builtin.bit_mask)
        return builtin.op == Op::move ? move_masked<L, false, true> : collect<L, false, true>;
      if (builtin.shape != Shape::transpose) {
        return is_real(builtin.type) ? masked<L, true>(builtin.op) : masked<L, false>(builtin.op);
      }
    }
    return transpose<typename L::T, Op::copy>;
  }
};

Loop find(const Builtin& builtin, Generation) {
  if (builtin.shape == Shape::indexed)
    return builtin.op == Op::gather ? copy_listed<true> : copy_listed<false>;
  return builtin.shape == Shape::copy ? copy_row : with_bit_lanes<Finder>(builtin);
}

}  // namespace
}  // namespace presil::mlu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace presil::mlu {
HWY_EXPORT(find);
Loop find_layout_loop(const Builtin& builtin, Generation generation) {
  return HWY_DYNAMIC_DISPATCH(find)(builtin, generation);
}
}  // namespace presil::mlu
#endif
