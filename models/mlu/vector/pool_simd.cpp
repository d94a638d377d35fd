// Pools over a height x width x channels block, and the gradients of max-pooling and of the mean.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/mlu/vector/pool_simd.cpp"
#include <hwy/foreach_target.h>

#include "models/base/simd/dispatch.h"
#include "models/mlu/vector/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace presil::mlu::HWY_NAMESPACE {
namespace {

constexpr bool is_min(Op op) { return op == Op::min || op == Op::min_index; }
constexpr bool has_index(Op op) { return op >= Op::max_index && op <= Op::max_value_index; }

// MLU200 max-pools any NaN as the largest finite value, and min-pools it as itself.
template <class L, Op op>
HWY_INLINE typename L::V load_for(const typename L::T* from) {
  const auto v = L::load(from);
  if constexpr (L::is_mlu200 && op != Op::add && op != Op::mean) {
    const VF raw = L::Ieee::load(from);
    return hn::IfThenElse(hn::IsNaN(raw), is_min(op) ? raw : hn::Abs(v), v);
  }
  return v;
}

// From MLU300 on, a NaN replaces the extreme so far and is replaced by the next element.
template <class L, Op op, class V>
HWY_INLINE auto keeps(V best, V next) {
  if constexpr (!L::is_real) {
    return is_min(op) ? best < next : next < best;
  } else if constexpr (op == Op::max_value_index) {
    return hn::Or(best >= next, hn::IsNaN(next));  // but here a NaN loses
  } else if constexpr (!is_min(op)) {
    return best >= next;
  } else {
    return L::is_mlu200 ? hn::Or(best <= next, hn::IsNaN(best)) : best <= next;
  }
}

template <typename T>
HWY_INLINE void store_index(VI index, T* to, std::int64_t count) {
  std::array<T, hn::MaxLanes(DI())> all;
  T* const place = count >= std::ssize(all) ? to : all.data();
  if constexpr (sizeof(T) == 4) {
    hn::StoreU(index, DI(), reinterpret_cast<std::int32_t*>(place));
  } else {
    hn::StoreU(hn::DemoteTo(DH(), index), DH(), place);
  }
  if (place != to) std::memcpy(to, place, count * sizeof(T));
}

struct Window {
  std::int64_t kh, kw, channels, row, index_offset;
};

// One window, for `width` vectors of channels. Sums are kept in float, and rounded once.
template <class L, Op op, int width>
HWY_INLINE void pool_window(const typename L::T* from, typename L::T* to, const Window& window,
                            std::int64_t left) {
  constexpr std::int64_t step = lanes_of<L>;
  std::array<typename L::V, width> best;
  std::array<VI, width> index;
#pragma unroll
  for (int i = 0; i < width; ++i) {
    best[i] = load_for<L, op>(from + i * step);
    index[i] = integer(0);
  }
  for (std::int64_t y = 0; y < window.kh; ++y) {
    for (std::int64_t x = y == 0 ? 1 : 0; x < window.kw; ++x) {
#pragma unroll
      for (int i = 0; i < width; ++i) {
        const auto next = load_for<L, op>(from + y * window.row + x * window.channels + i * step);
        if constexpr (op == Op::add || op == Op::mean) {
          best[i] = arithmetic<Op::add>(best[i], next);
        } else {
          const auto keep = keeps<L, op>(best[i], next);
          best[i] = hn::IfThenElse(keep, best[i], next);
          if constexpr (has_index(op)) {
            const VI here = integer(static_cast<std::int32_t>(y * window.kw + x));
            index[i] = hn::IfThenElse(hn::RebindMask(DI(), keep), index[i], here);
          }
        }
      }
    }
  }
  const std::int64_t count = width == 1 ? left : step;
#pragma unroll
  for (int i = 0; i < width; ++i) {
    if constexpr (op == Op::max_value_index) {
      store_index(index[i], as<typename L::T>(word(to + i * step) + window.index_offset), count);
    }
    if constexpr (op == Op::max_index || op == Op::min_index) {
      store_index(index[i], to + i * step, count);
    } else if constexpr (op == Op::mean) {
      const VF mean = best[i] / real(static_cast<float>(window.kh * window.kw));
      store_first<L>(L::is_mlu200 ? mean + real(0) : mean, to + i * step, count);
    } else if constexpr (op == Op::add && L::is_mlu200) {
      store_first<L>(best[i] + real(0), to + i * step, count);
    } else {
      store_first<typename L::Ieee>(best[i], to + i * step, count);
    }
  }
}

template <class L, Op op>
std::uint32_t pool(const Arguments& call) {
  using T = typename L::T;
  constexpr std::int64_t step = lanes_of<L>;
  const Window window{call.kh, call.kw, call.channels, call.width * call.channels, call.dst_stride};
  const std::int64_t rows = pooled_height(call);
  const std::int64_t columns = pooled_width(call);
  T* to = as<T>(call.dst);
  for (std::int64_t y = 0; y < rows; ++y) {
    const T* from = as<T>(call.a) + y * call.stride_h * window.row;
    for (std::int64_t x = 0; x < columns; ++x) {
      std::int64_t c = 0;
      for (; c + 4 * step <= window.channels; c += 4 * step) {
        pool_window<L, op, 4>(from + c, to + c, window, 0);
      }
      for (; c < window.channels; c += step) {
        pool_window<L, op, 1>(from + c, to + c, window, window.channels - c);
      }
      from += call.stride_w * window.channels;
      to += window.channels;
    }
  }
  return 0;
}

// One window, for `width` vectors of channels.
template <class L, bool mean, bool tiled, int width>
HWY_INLINE void unpool_window(const typename L::T* gradient, const typename L::T* indices,
                              typename L::T* to, const Window& window, std::int64_t left) {
  constexpr std::int64_t step = lanes_of<L>;
  std::array<VF, width> value;
  std::array<VI, width> index;
#pragma unroll
  for (int i = 0; i < width; ++i) {
    value[i] = L::load(gradient + i * step);
    if constexpr (mean) {
      value[i] = L::Raw::settle(
          L::template compute<Op::div>(value[i], real(static_cast<float>(window.kh * window.kw))));
      index[i] = integer(0);
    } else if constexpr (sizeof(*indices) == 4) {
      index[i] = bits_of(hn::LoadU(DF(), indices + i * step));
    } else {
      index[i] = hn::PromoteTo(DI(), hn::LoadU(DH(), indices + i * step));
    }
  }
  for (std::int64_t y = 0; y < window.kh; ++y) {
    for (std::int64_t x = 0; x < window.kw; ++x) {
#pragma unroll
      for (int i = 0; i < width; ++i) {
        auto* const place = to + y * window.row + x * window.channels + i * step;
        const auto here = index[i] == integer(static_cast<std::int32_t>(y * window.kw + x));
        const VF share = mean ? value[i] : hn::IfThenElseZero(hn::RebindMask(DF(), here), value[i]);
        store_first<L>(tiled ? share : L::template compute<Op::add>(L::load(place), share), place,
                       width == 1 ? left : step);
      }
    }
  }
}

template <class L, bool mean, bool tiled>
HWY_INLINE void unpool_channels(const typename L::T* gradient, const typename L::T* indices,
                                typename L::T* to, const Window& window) {
  std::int64_t c = 0;
  for (; c + 4 * lanes_of<L> <= window.channels; c += 4 * lanes_of<L>) {
    unpool_window<L, mean, tiled, 4>(gradient + c, indices + c, to + c, window, 0);
  }
  for (; c < window.channels; c += lanes_of<L>) {
    unpool_window<L, mean, tiled, 1>(gradient + c, indices + c, to + c, window,
                                     window.channels - c);
  }
}

template <class L, bool mean>
std::uint32_t unpool(const Arguments& call) {
  using T = typename L::T;
  const Window window{call.kh, call.kw, call.channels, call.width * call.channels};
  const std::int64_t rows = pooled_height(call);
  const std::int64_t columns = pooled_width(call);
  const T* const indices = as<T>(mean ? call.a : call.b);  // a mean has none
  // Windows that cover each element exactly once need no sum.
  const bool tiled = rows * call.kh == call.height && (rows == 1 || call.stride_h == call.kh) &&
                     columns * call.kw == call.width && (columns == 1 || call.stride_w == call.kw);
  if (!tiled) std::memset(as(call.dst), 0, call.height * window.row * sizeof(T));
  for (std::int64_t y = 0, at = 0; y < rows; ++y) {
    for (std::int64_t x = 0; x < columns; ++x, at += window.channels) {
      T* const to =
          as<T>(call.dst) + y * call.stride_h * window.row + x * call.stride_w * window.channels;
      if (tiled) {
        unpool_channels<L, mean, true>(as<T>(call.a) + at, indices + at, to, window);
      } else {
        unpool_channels<L, mean, false>(as<T>(call.a) + at, indices + at, to, window);
      }
    }
  }
  return 0;
}

struct Finder {
  template <class L>
  static Loop find(const Builtin& builtin) {
    if constexpr (L::is_real) {
      if (builtin.shape == Shape::unpool)
        return builtin.op == Op::mean ? unpool<L, true> : unpool<L, false>;
      if (builtin.op == Op::max_index) return pool<L, Op::max_index>;
      if (builtin.op == Op::min_index) return pool<L, Op::min_index>;
      if (builtin.op == Op::max_value_index) return pool<L, Op::max_value_index>;
      if (builtin.op == Op::mean) return pool<L, Op::mean>;
    }
    if (builtin.op == Op::add) return pool<L, Op::add>;
    return builtin.op == Op::max ? pool<L, Op::max> : pool<L, Op::min>;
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
Loop find_pool_loop(const Builtin& builtin, Generation generation) {
  return PRESIL_SIMD_DISPATCH(find)(builtin, generation);
}
}  // namespace presil::mlu
#endif
