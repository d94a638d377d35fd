// The last steps of every layer: activation, rounding and the largest magnitude. Included once for
// each of Highway's targets.
#if defined(PRESIL_FPGA_LAYER_OUTPUT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PRESIL_FPGA_LAYER_OUTPUT_INL_H
#undef PRESIL_FPGA_LAYER_OUTPUT_INL_H
#else
#define PRESIL_FPGA_LAYER_OUTPUT_INL_H
#endif

#include <hwy/highway.h>

#include <cstring>
#include <type_traits>

#include "models/fpga/math/lanes_inl.h"
#include "models/fpga/math/layer.h"

HWY_BEFORE_NAMESPACE();
namespace presil::fpga::HWY_NAMESPACE {

inline constexpr std::size_t float_lanes = hn::MaxLanes(Floats());

// These two take the first `count` lanes, and touch no memory after them.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> load_first(Tag tag, const hn::TFromD<Tag>* from, std::size_t count) {
  if (count == hn::MaxLanes(tag)) return hn::LoadU(tag, from);
#if HWY_MEM_OPS_MIGHT_FAULT
  std::array<hn::TFromD<Tag>, hn::MaxLanes(Tag())> lanes{};
  std::memcpy(lanes.data(), static_cast<const void*>(from), count * sizeof *from);
  return hn::LoadU(tag, lanes.data());
#else
  return hn::MaskedLoad(hn::FirstN(tag, count), tag, from);
#endif
}

template <typename Tag>
HWY_INLINE void store_first(hn::Vec<Tag> v, Tag tag, hn::TFromD<Tag>* to, std::size_t count) {
  if (count == hn::MaxLanes(tag)) return hn::StoreU(v, tag, to);
#if HWY_MEM_OPS_MIGHT_FAULT
  std::array<hn::TFromD<Tag>, hn::MaxLanes(Tag())> lanes;
  hn::StoreU(v, tag, lanes.data());
  std::memcpy(static_cast<void*>(to), lanes.data(), count * sizeof *to);
#else
  hn::BlendedStore(v, hn::FirstN(tag, count), tag, to);
#endif
}

// `best` stays where `v` is NaN or equal to it.
HWY_INLINE Float larger(Float v, Float best) { return hn::IfThenElse(v > best, v, best); }

// NaN gives 0.
HWY_INLINE Float clamp_to_int8(Float v, Float lowest) {
  return hn::IfThenElseZero(v == v, hn::Clamp(v, lowest, floats(127)));  // NOLINT: NaN test
}

HWY_INLINE Float largest_magnitude(Float v, std::size_t count, Float so_far) {
  if (count != float_lanes) v = hn::IfThenElseZero(hn::FirstN(Floats(), count), v);
  return larger(hn::Abs(v), so_far);
}

// An output stores the first `count` lanes of each vector that it is given. Rounding keeps the
// order of values, so it rounds the largest magnitude only once.

template <Activation activation, bool is_plain_relu = false>
class HalfOutput {
 public:
  using Tag = Halves;

  HWY_INLINE explicit HalfOutput(const Layer& layer) : slope_(half_constant(layer.slope)) {}

  HWY_INLINE void store(Float v, std::int16_t* to, std::size_t count) {
    v = is_plain_relu ? larger(floats(0), v) : activate<activation>(v, slope_);
    largest_ = largest_magnitude(v, count, largest_);
    store_first(narrow(or_nan(v, v)), Halves(), to, count);
  }

  [[nodiscard]] HWY_INLINE float largest() const {
    return hn::GetLane(widen(narrow(hn::MaxOfLanes(Floats(), largest_))));
  }

 private:
  Float slope_;
  Float largest_ = floats(0);
};

class ByteOutput {
 public:
  using Tag = Bytes;

  HWY_INLINE explicit ByteOutput(const Layer& layer)
      : lowest_(floats(layer.activation == Activation::none ? -127 : 0)) {}

  HWY_INLINE void store(Float v, std::int8_t* to, std::size_t count) {
    v = clamp_to_int8(v, lowest_);
    largest_ = largest_magnitude(v, count, largest_);
    store_first(hn::DemoteTo(Bytes(), round_half_away(v)), Bytes(), to, count);
  }

  [[nodiscard]] HWY_INLINE float largest() const {
    return static_cast<float>(hn::GetLane(round_half_away(hn::MaxOfLanes(Floats(), largest_))));
  }

 private:
  // Setting the last bit moves a tie away from zero, and nothing else across one.
  static HWY_INLINE Int round_half_away(Float v) {
    return nearest_integer(from_bits(bits_of(v) | ints(1)));
  }

  Float lowest_;
  Float largest_ = floats(0);
};

// Calls `run` with the std::type_identity of the layer's output, and returns its result.
template <typename Run>
float with_output_of(const Layer& layer, const Run& run) {
  using enum Activation;
  if (layer.type == Type::int8) return run(std::type_identity<ByteOutput>());
  switch (layer.activation) {
    case none:
      return run(std::type_identity<HalfOutput<none>>());
    case leaky_relu:
      if (layer.slope == 0) return run(std::type_identity<HalfOutput<leaky_relu, true>>());
      return run(std::type_identity<HalfOutput<leaky_relu>>());
    case sigmoid:
      return run(std::type_identity<HalfOutput<sigmoid>>());
    case tanh:
      return run(std::type_identity<HalfOutput<tanh>>());
    default:
      return run(std::type_identity<HalfOutput<softmax>>());
  }
}

}  // namespace presil::fpga::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
