// Builtins that put elements in other places: transpositions, mirrors, and copies of many pieces.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/mlu/vector/layout_simd.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>

#include "models/base/simd/dispatch.h"
#include "models/mlu/vector/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace presil::mlu::HWY_NAMESPACE {
namespace {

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

// Points of 2 to 4 coordinates are too narrow for a tile, and the compiler shuffles those.
template <typename T, int side>
HWY_INLINE bool transpose_thin(const Arguments& call) {
  const T* __restrict const from = as<T>(call.a);
  T* __restrict const to = as<T>(call.dst);
  const std::int64_t points = call.height * call.width / side;
  const auto for_each = [&](auto move) HWY_ATTR {
#pragma clang loop vectorize(assume_safety)
    for (std::int64_t i = 0; i < points; ++i) {
#pragma unroll
      for (int k = 0; k < side; ++k) move(i * side + k, k * points + i);
    }
    return true;
  };
  if (call.width == side)
    return for_each([=](auto joined, auto apart) { to[apart] = from[joined]; });
  return call.height == side &&
         for_each([=](auto joined, auto apart) { to[joined] = from[apart]; });
}

// A quarter turn is a transposition that reads the rows, or writes them, from the last to the
// first.
template <typename T, Op op>
std::uint32_t transpose(const Arguments& call) {
  if constexpr (op == Op::copy) {
    if (transpose_thin<T, 1>(call) || transpose_thin<T, 2>(call) || transpose_thin<T, 3>(call) ||
        transpose_thin<T, 4>(call))
      return 0;
  }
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

// Moves from `part` bytes to twice as many, as two parts that may overlap, and so needs no call.
template <std::size_t part, bool once>
HWY_INLINE void move_small(Arguments::Word to, Arguments::Word from, std::size_t bytes) {
  std::array<std::uint8_t, part> first;
  std::memcpy(first.data(), as(from), part);
  if constexpr (!once) std::memmove(as(to) + bytes - part, as(from) + bytes - part, part);
  std::memcpy(as(to), first.data(), part);
}

// Calls loop(move) with the quickest move(to, from) for that size.
template <std::size_t part = 1, typename Body>
HWY_INLINE void with_move(std::size_t bytes, Body loop) {
  using Word = Arguments::Word;
  if constexpr (part > 256) {
    loop([=](Word to, Word from) { std::memmove(as(to), as(from), bytes); });
  } else if (bytes == part) {
    loop([=](Word to, Word from) HWY_ATTR { move_small<part, true>(to, from, bytes); });
  } else if (bytes < 2 * part) {
    loop([=](Word to, Word from) HWY_ATTR { move_small<part, false>(to, from, bytes); });
  } else {
    with_move<2 * part>(bytes, loop);
  }
}

// One row of a strided copy.
std::uint32_t copy_row(const Arguments& call) {
  with_move(call.n, [&](auto move) HWY_ATTR {
    const Arguments::Word to_stride = call.dst_stride;
    const Arguments::Word from_stride = call.src_stride;
    Arguments::Word to = call.dst;
    Arguments::Word from = call.a;
#pragma unroll 4
    for (std::int64_t left = call.segnum; left >= 0; --left, to += to_stride, from += from_stride)
      move(to, from);
  });
  return 0;
}

// b lists the offsets of one side. c lists those of the other, unless they go by the stride.
template <bool gathers>
std::uint32_t copy_listed(const Arguments& call) {
  with_move(call.n, [&](auto move) HWY_ATTR {
    const Arguments x = call;
    const auto move_piece = [&](std::int64_t near, std::int64_t far) HWY_ATTR {
      move(x.dst + (gathers ? near : far), x.a + (gathers ? far : near));
    };
    const auto* const far = as<std::uint32_t>(x.b);
    if (x.c != 0) {
      for (std::int64_t i = 0; i < x.height; ++i) move_piece(as<std::uint32_t>(x.c)[i], far[i]);
      return;
    }
#pragma unroll 4
    for (std::int64_t i = 0; i < x.height; ++i) move_piece(i * x.dst_stride, far[i]);
  });
  return 0;
}

struct Finder {
  template <class L>
  static Loop find(const Builtin& builtin) {
    using T = typename L::T;
    if (builtin.op == Op::rotate90) return transpose<T, Op::rotate90>;
    if (builtin.op == Op::rotate270) return transpose<T, Op::rotate270>;
    return builtin.shape == Shape::arrange ? mirror<T> : transpose<T, Op::copy>;
  }
};

Loop find(const Builtin& builtin) {
  if (builtin.shape == Shape::indexed)
    return builtin.op == Op::gather ? copy_listed<true> : copy_listed<false>;
  return builtin.shape == Shape::copy ? copy_row : with_bit_lanes<Finder>(builtin);
}

}  // namespace
}  // namespace presil::mlu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace presil::mlu {
PRESIL_SIMD_EXPORT(find)
}  // namespace presil::mlu

#if HWY_ONCE
namespace presil::mlu {
Loop find_layout_loop(const Builtin& builtin) { return PRESIL_SIMD_DISPATCH(find)(builtin); }
}  // namespace presil::mlu
#endif
