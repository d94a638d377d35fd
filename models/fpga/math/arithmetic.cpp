// The loop that all kernels share, and the choice of kernel.
#include "models/fpga/math/arithmetic.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "models/fpga/math/float_mode.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/fpga/math/arithmetic.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "models/base/simd/dispatch.h"
#include "models/fpga/math/lanes_inl.h"

HWY_BEFORE_NAMESPACE();
namespace presil::fpga::HWY_NAMESPACE {

// From this many bytes of input and output, stores are faster if they bypass the cache.
constexpr std::size_t streaming_bytes = 10 << 20;

struct Pointers {
  const std::byte* x;
  const std::byte* y;
  std::byte* out;
};

// The largest magnitude so far. Floats are biased so that infinity is the largest signed integer
// and every NaN wraps round to a negative one.
template <typename Tag>
class Largest {
  using T = hn::TFromD<Tag>;
  static constexpr T bias = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 0x3FF : T(0x7F'FFFF);

 public:
  HWY_INLINE Largest() : best_(hn::Set(Tag(), bias)) {}

  HWY_INLINE void add(hn::Vec<Tag> v) {
    const auto magnitude = sizeof(T) == 1 ? hn::Abs(v) : v & hn::Set(Tag(), hwy::LimitsMax<T>());
    const auto biased = hn::BitCast(Unsigned(), magnitude) + hn::Set(Unsigned(), bias);
    best_ = hn::Max(best_, hn::BitCast(Tag(), biased));
  }

  [[nodiscard]] HWY_INLINE std::uint32_t bits() const {
    T lanes[hn::MaxLanes(Tag())];
    hn::StoreU(best_, Tag(), lanes);
    T best = bias;
    for (const T lane : lanes) best = std::max(best, lane);
    return best - bias;
  }

 private:
  using Unsigned = hn::RebindToUnsigned<Tag>;
  hn::Vec<Tag> best_;
};

// Returns the largest magnitude in the output's own format.
template <typename Kernel, Activation activation = Activation::none>
HWY_NOINLINE std::uint32_t run(const Function& function, Rows rows, Pointers data) {
  const typename Kernel::In in;
  const typename Kernel::Out out;
  using In = hn::TFromD<typename Kernel::In>;
  using Out = hn::TFromD<typename Kernel::Out>;
  constexpr std::size_t lanes = hn::MaxLanes(typename Kernel::In());
  const Kernel kernel(function);
  const auto* x = reinterpret_cast<const In*>(data.x);
  const auto* y = reinterpret_cast<const In*>(data.y);
  auto* z = reinterpret_cast<Out*>(data.out);

  const std::size_t whole = rows.width / lanes * lanes;
  const std::size_t rest = rows.width - whole;
  const std::size_t end = (rows.count - 1) * rows.pitch + rows.width;
  const auto in_row = hn::FirstN(out, rest);
  const std::size_t bytes = end * (sizeof(In) * info(function.mode).inputs + sizeof(Out));
  // The main loop joins two results where they make one full vector. Only that can be streamed.
  constexpr std::size_t full_lanes = hn::MaxLanes(hn::ScalableTag<Out>());
  using Wide =
      std::conditional_t<full_lanes == 2 * lanes, hn::ScalableTag<Out>, typename Kernel::Out>;
  constexpr std::size_t step = hn::MaxLanes(Wide());
  const std::size_t steps = rows.width / step * step;
  // A curve is one long chain of steps, so four go side by side. Memory is not its limit.
  constexpr bool curve = activation > Activation::leaky_relu;
  constexpr std::size_t batch = 4 * lanes;
  const bool streaming = !curve && step == full_lanes && bytes >= streaming_bytes &&
                         (rows.count == 1 || (rows.pitch % step == 0 && rows.width >= 1024)) &&
                         reinterpret_cast<std::uintptr_t>(z) % (step * sizeof(Out)) == 0;
  Largest<Wide> largest_wide;
  Largest<typename Kernel::Out> largest;
  const auto settled = [](auto result) HWY_ATTR __attribute__((always_inline)) {
    constexpr bool adds = std::is_same_v<Kernel, AddHalves<Activation::none>>;
    if constexpr (adds || activation == Activation::leaky_relu) result = with_one_nan(result);
    return result;
  };
  const auto one = [&](std::size_t i) HWY_ATTR
      __attribute__((always_inline)) { return kernel(hn::LoadU(in, x + i), hn::LoadU(in, y + i)); };
  const auto wide = [&](std::size_t i) HWY_ATTR __attribute__((always_inline)) {
    hn::Vec<Wide> result;
    if constexpr (step == lanes) {
      result = one(i);
    } else {
      result = hn::Combine(Wide(), one(i + lanes), one(i));
    }
    largest_wide.add(result);
    return settled(result);
  };
  for (std::size_t row = 0; row < end; row += rows.pitch) {
    std::size_t i = row;
    for (; streaming && i != row + steps; i += step) hn::Stream(wide(i), Wide(), z + i);
    for (; curve && i + batch <= row + steps; i += batch) {
      hn::Vec<Wide> results[batch / step];
#pragma unroll
      for (std::size_t k = 0; k < batch / step; ++k) results[k] = wide(i + k * step);
#pragma unroll
      for (std::size_t k = 0; k < batch / step; ++k)
        hn::StoreU(results[k], Wide(), z + i + k * step);
    }
    for (; i != row + steps; i += step) hn::StoreU(wide(i), Wide(), z + i);
    if (i != row + whole) {
      const auto result = one(i);
      largest.add(result);
      hn::StoreU(settled(result), out, z + i);
      i += lanes;
    }
    if (rest == 0) continue;
    if (i + lanes <= end) {
      const auto result = one(i);
      largest.add(hn::IfThenElseZero(in_row, result));
      hn::StoreU(hn::IfThenElse(in_row, settled(result), hn::LoadU(out, z + i)), out, z + i);
    } else {
      In last[2][lanes] = {};
      Out written[lanes];
      // The casts keep the compiler from taking the operands as aligned.
      std::memcpy(last[0], static_cast<const void*>(x + i), rest * sizeof(In));
      std::memcpy(last[1], static_cast<const void*>(y + i), rest * sizeof(In));
      const auto result = kernel(hn::LoadU(in, last[0]), hn::LoadU(in, last[1]));
      largest.add(hn::IfThenElseZero(in_row, result));
      hn::StoreU(settled(result), out, written);
      std::memcpy(static_cast<void*>(z + i), written, rest * sizeof(Out));
    }
  }
  if (streaming) hwy::FlushStream();
  return std::max(largest.bits(), largest_wide.bits());
}

using Runner = std::uint32_t (*)(const Function&, Rows, Pointers);

template <typename Tag, Activation activation>
using SameType =
    std::conditional_t<activation == Activation::none, Copy<hn::ScalableTag<hn::TFromD<Tag>>>,
                       Convert<Tag, Tag, activation>>;

// Indexed by Mode.
template <Activation activation>
constexpr std::array<Runner, modes.size()> runners{
    run<SameType<Halves, activation>, activation>,
    run<Convert<Halves, Ints, activation>, activation>,
    run<Convert<Ints, Halves, activation>, activation>,
    run<SameType<Ints, activation>, activation>,
    run<Convert<Bytes, Halves, activation>, activation>,
    run<SigmoidBytes>,
    run<AddHalves<activation>, activation>,
    run<AddBytes>};

std::uint32_t run_rows(const Function& function, Rows rows, const std::byte* x, const std::byte* y,
                       std::byte* out) {
  using enum Activation;
  static constexpr std::array table{runners<none>, runners<leaky_relu>, runners<sigmoid>,
                                    runners<tanh>, runners<softmax>};
  const auto& by_mode = table[static_cast<std::size_t>(function.activation)];
  return by_mode[static_cast<std::size_t>(function.mode)](function, rows, {x, y, out});
}

}  // namespace presil::fpga::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace presil::fpga {
PRESIL_SIMD_EXPORT(run_rows)
}  // namespace presil::fpga

#if HWY_ONCE
namespace presil::fpga {
namespace {

constexpr std::size_t cache_line_bytes = 64;

}  // namespace

std::uint32_t compute(const Function& function, Rows rows, const std::byte* x, const std::byte* y,
                      std::byte* out) {
  if (rows.width == 0 || rows.count == 0) return 0;
  const DefaultFloatMode mode;
  const ModeInfo& types = info(function.mode);
  if (types.inputs == 1) y = x;
  std::uint32_t largest = 0;
  if (rows.count == 1 || rows.pitch == rows.width) {
    // A long flat run does its first few elements apart, so that its stores are aligned.
    std::size_t width = rows.width * rows.count;
    const std::size_t gap = -reinterpret_cast<std::uintptr_t>(out) % cache_line_bytes;
    const std::size_t head = gap / size_of(types.output);
    const bool splits_pair = function.activation == Activation::softmax && head % 2 != 0;
    if (width >= 4096 && head != 0 && !splits_pair) {
      largest = PRESIL_SIMD_DISPATCH(run_rows)(function, {head, head, 1}, x, y, out);
      x += head * size_of(types.input);
      y += head * size_of(types.input);
      out += head * size_of(types.output);
      width -= head;
    }
    rows = {width, width, 1};
  }
  largest = std::max(largest, PRESIL_SIMD_DISPATCH(run_rows)(function, rows, x, y, out));
  if (types.output == Type::fp32) return largest;
  return std::bit_cast<std::uint32_t>(
      static_cast<float>(element_of(types.output, largest).value()));
}

std::uint64_t scale_register(std::uint32_t magnitude) {
  const DefaultFloatMode mode;
  // Volatile, so that the compiler cannot move the divisions across a change of mode.
  const volatile auto m = std::bit_cast<float>(magnitude);
  const volatile auto high = std::bit_cast<std::uint32_t>(m / 127);
  const volatile auto low = std::bit_cast<std::uint32_t>(127 / m);
  return std::uint64_t{high} << 32 | low;
}

}  // namespace presil::fpga
#endif
