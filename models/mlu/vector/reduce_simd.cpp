// Reductions of a vector: its extreme with the index, and the sum of each line.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/mlu/vector/reduce_simd.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <cmath>

#include <bit>

#include "models/base/simd/dispatch.h"
#include "models/mlu/vector/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace presil::mlu::HWY_NAMESPACE {
namespace {

// The extreme of `count` elements, in every lane.
template <class L, Op op>
HWY_INLINE typename L::V extreme_of(const typename L::T* from, std::int64_t count) {
  constexpr std::int64_t step = lanes_of<L>;
  const typename L::D d;
  const auto first = hn::Set(d, hn::GetLane(L::load(from)));
  auto even = first;
  auto odd = first;
  std::int64_t i = 0;
  for (; i + 2 * step <= count; i += 2 * step) {
    even = extreme<op, L>(L::load(from + i), even);
    odd = extreme<op, L>(L::load(from + i + step), odd);
  }
  for (; i < count; i += step) {
    even = extreme<op, L>(hn::IfThenElse(hn::FirstN(d, count - i), L::load(from + i), first), even);
  }
  const auto all = extreme<op, L>(even, odd);
  if constexpr (L::is_real) {
    if (!hn::AllFalse(d, hn::IsNaN(all))) return hn::NaN(d);
  }
  return op == Op::max ? hn::MaxOfLanes(d, all) : hn::MinOfLanes(d, all);
}

// One pass finds the chunk that holds the extreme, and only that chunk is read again.
template <class L, Op op>
std::uint32_t find_extreme(const Arguments& x) {
  using T = typename L::T;
  constexpr std::int64_t chunk = 64 * lanes_of<L>;
  const typename L::D d;
  const T* const from = as<T>(x.a);
  auto best = hn::GetLane(L::load(from));
  std::int64_t at = 0;
  for (std::int64_t i = 0; i < x.n && !std::isnan(best); i += chunk) {
    const auto found = hn::GetLane(extreme_of<L, op>(from + i, std::min(chunk, x.n - i)));
    if (!(op == Op::max ? found <= best : found >= best)) {
      best = found;
      at = i;
    }
  }
  for (;; at += lanes_of<L>) {
    const auto v = L::load(from + at);
    auto matches = v == hn::Set(d, best);
    if constexpr (L::is_real) matches = hn::Or(matches, hn::IsNaN(v));
    const std::intptr_t lane = hn::FindFirstTrue(d, matches);
    if (lane < 0) continue;
    const auto index = static_cast<std::uint32_t>(at + lane);
    store_first<L>(L::load(from + index), as<T>(x.dst), 1);
    std::memcpy(as<T>(x.dst) + 1, &index, sizeof index);
    return 0;
  }
}

// Adds the upper half to the lower until one lane is left: the same order for any vector width.
template <class D>
HWY_INLINE float fold(D, hn::Vec<D> v) {
  if constexpr (hn::MaxLanes(D()) == 1) {
    return hn::GetLane(v);
  } else {
    const hn::Half<D> half;
    return fold(half, hn::LowerHalf(half, v) + hn::UpperHalf(half, v));
  }
}

template <class L, std::int64_t count, std::int64_t spacing>
HWY_INLINE VF fold_vectors(const typename L::T* from) {
  if constexpr (count == 1) {
    return L::load(from);
  } else {
    return fold_vectors<L, count / 2, spacing * 2>(from) +
           fold_vectors<L, count / 2, spacing * 2>(from + spacing);
  }
}

template <class L>
HWY_INLINE void sum_line(const typename L::T* from, typename L::T* to, std::int64_t count) {
  constexpr std::int64_t vectors = line_bytes / sizeof(*from) / lanes_of<L>;
  const float sum = fold(DF(), fold_vectors<L, vectors, lanes_of<L>>(from));
  if constexpr (L::is_mlu200) std::memset(to, 0, count * sizeof(*to));
  store_first<L>(real(L::is_mlu200 ? sum + 0.0F : sum), to, 1);
}

template <class L>
std::uint32_t sum_lines(const Arguments& x) {
  using T = typename L::T;
  constexpr std::int64_t block = line_bytes / sizeof(T);
  const T* const from = as<T>(x.a);
  T* const to = as<T>(x.dst);
  const std::int64_t n = x.n;
  std::int64_t i = 0;
  for (; i + block <= n; i += block) sum_line<L>(from + i, to + i, block);
  if (i < n) {
    std::array<T, block> last{};
    std::copy(from + i, from + n, last.begin());
    sum_line<L>(last.data(), to + i, n - i);
  }
  return 0;
}

// Each place in a line has a sum of its own, so the order is the same for any vector width.
template <class L>
std::uint32_t sum_all(const Arguments& x) {
  using T = typename L::T;
  constexpr std::int64_t block = line_bytes / sizeof(T);
  constexpr std::int64_t vectors = block / lanes_of<L>;
  std::array<VF, vectors> sums;
  sums.fill(real(0));
  const auto add_line = [&](const T* line) HWY_ATTR {
#pragma unroll
    for (std::int64_t k = 0; k < vectors; ++k) sums[k] += L::load(line + k * lanes_of<L>);
  };
  const T* const from = as<T>(x.a);
  std::int64_t i = 0;
  for (; i + block <= x.n; i += block) add_line(from + i);
  std::array<T, block> last{};
  std::copy(from + i, from + x.n, last.begin());
  add_line(last.data());
  std::array<float, block> all;
  for (std::int64_t k = 0; k < vectors; ++k)
    hn::StoreU(sums[k], DF(), all.data() + k * lanes_of<L>);
  return std::bit_cast<std::uint32_t>(
      fold(DF(), fold_vectors<FloatLanes<false>, vectors, lanes_of<L>>(all.data())));
}

struct Finder {
  template <class L>
  static Loop find(const Builtin& builtin) {
    if constexpr (L::is_real) {
      if (builtin.shape == Shape::block_sum) return sum_lines<L>;
      if (builtin.shape == Shape::search) return sum_all<L>;
    }
    return builtin.op == Op::max ? find_extreme<L, Op::max> : find_extreme<L, Op::min>;
  }
};

Loop find(const Builtin& builtin, Generation generation) {
  return with_number_lanes<Finder>(builtin, generation);
}

}  // namespace
}  // namespace presil::mlu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace presil::mlu {
PRESIL_SIMD_EXPORT(find)
}  // namespace presil::mlu

#if HWY_ONCE
namespace presil::mlu {
Loop find_reduce_loop(const Builtin& builtin, Generation generation) {
  return PRESIL_SIMD_DISPATCH(find)(builtin, generation);
}
}  // namespace presil::mlu
#endif
