// Chooses at run time among the builds of a function that <hwy/foreach_target.h> makes, one for
// each instruction set. Highway's own HWY_DYNAMIC_DISPATCH needs its library, which Debian has only
// as a shared one that spends 5 ms timing the clock whenever a process loads it.
#pragma once

#include <hwy/targets.h>

#include <cstdint>
#include <type_traits>
#include <vector>

// Offers HWY_NAMESPACE::NAME. Put it in the namespace around that one, and outside `#if HWY_ONCE`.
#define PRESIL_SIMD_EXPORT(NAME) \
  static constexpr auto NAME##_for(::presil::simd::Tag<HWY_TARGET>) { return &HWY_NAMESPACE::NAME; }

// The build of NAME for current_target().
#define PRESIL_SIMD_DISPATCH(NAME) \
  ::presil::simd::with_current_target([](auto tag) { return NAME##_for(tag); })

namespace presil::simd {

// HWY_AVX3, HWY_AVX2 or HWY_SSSE3.
using Target = std::int64_t;

template <Target Value>
using Tag = std::integral_constant<Target, Value>;

// Those that this processor has, the widest first.
std::vector<Target> supported_targets();

// At first the widest. Tests set it to each in turn.
inline Target& current_target() {
  static Target target = supported_targets().front();
  return target;
}

template <typename Function>
auto with_current_target(Function function) {
  switch (current_target()) {
    case HWY_AVX3:
      return function(Tag<HWY_AVX3>());
    case HWY_AVX2:
      return function(Tag<HWY_AVX2>());
    default:
      return function(Tag<HWY_SSSE3>());
  }
}

}  // namespace presil::simd
