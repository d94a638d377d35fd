#include "sim/mlu/checks/domains.h"

#include <fmt/core.h>

#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <numbers>

#include "sim/mlu/checks/unwritten.h"

namespace presil::mlu {
namespace {

using Range = Domains::Range;
using Word = Arguments::Word;

constexpr Word block_elements = 1024;

std::optional<Range> range_of(const Builtin& builtin, Generation generation) {
  if (!builtin.name.starts_with("__bang_active_")) return std::nullopt;
  const bool is_half = builtin.type == Type::f16;
  const bool is_old = generation == Generation::mlu200;
  constexpr float turn = 2 * std::numbers::pi_v<float>;
  constexpr float least_half = 0x1p-24F;
  switch (builtin.op) {
    case Op::recip: {
      Range range = is_half ? Range{0.00391F, 65504} : Range{2.2205e-16F, 2e6F};
      if (builtin.name.ends_with("greater_1")) range.low = 1;
      return range;
    }
    case Op::exp:
      return builtin.name.ends_with("hp") ? Range{-80, 80} : Range{-15, 11.6F};
    case Op::log:
      if (is_old) return is_half ? Range{1, 60000} : Range{1e-8F, 2e5F};
      return is_half ? Range{least_half, 65504} : Range{0x1p-120F, 0x1p120F};
    case Op::sqrt:
      if (is_old) return is_half ? Range{0, 60000} : Range{0, 1e4F};
      return Range{0, FLT_MAX};
    case Op::rsqrt:
      return Range{is_half ? least_half : FLT_MIN, FLT_MAX};
    case Op::sin:
    case Op::cos:
      return Range{-turn, turn};
    default:
      return std::nullopt;
  }
}

template <typename T>
T load(Word address) {
  T value;
  std::memcpy(&value, as(address), sizeof value);
  return value;
}

float value_at(Word address, Type type) {
  if (type == Type::f32) return load<float>(address);
  if (type == Type::f16) return static_cast<float>(load<_Float16>(address));
  return std::bit_cast<float>(std::uint32_t{load<std::uint16_t>(address)} << 16);
}

// The loop of __bang_min or __bang_max, in which a NaN wins.
Loop extreme_loop(Op op, Type type) {
  return find_loop({.shape = Shape::extreme, .op = op, .type = type, .result = type},
                   Generation::mlu300);
}

}  // namespace

const std::optional<Domains::Domain>& Domains::domain_of(const Builtin& builtin) {
  const auto [entry, is_new] = domains_.try_emplace(&builtin);
  if (!is_new) return entry->second;
  if (const std::optional<Range> range = range_of(builtin, generation_)) {
    entry->second = {*range, extreme_loop(Op::min, builtin.type),
                     extreme_loop(Op::max, builtin.type)};
  }
  return entry->second;
}

void Domains::check(const Core& core, const Operation& operation) {
  const Builtin& builtin = operation.builtin;
  const std::optional<Domain>& domain = domain_of(builtin);
  const Word source = operation.call.a;
  if (!domain || !core.machine().memory().contains(source)) return;
  const Range range = domain->range;
  const Word size = size_of(builtin.type);
  const auto is_surely_inside = [&](Word first, Word count) {
    const auto extreme = [&](Loop loop) {
      std::array<std::byte, line_bytes> result;
      loop({.dst = word(result.data()), .a = source + first * size, .n = count});
      return value_at(word(result.data()), builtin.type);
    };
    return extreme(domain->find_least) >= range.low && extreme(domain->find_greatest) <= range.high;
  };
  if (is_surely_inside(0, operation.call.n)) return;

  for (Word first = 0; first < operation.call.n; first += block_elements) {
    const Word count = std::min(block_elements, operation.call.n - first);
    if (is_surely_inside(first, count)) continue;
    for (Word i = first; i < first + count; ++i) {
      const Word address = source + i * size;
      const float value = value_at(address, builtin.type);
      if (std::isnan(value) || (value >= range.low && value <= range.high)) continue;
      if (unwritten_.bits(address, address + size) > Unwritten::marks) continue;
      return report(
          sink_, core,
          {.kind = Kind::undefined,
           .severity = Severity::warning,
           .rule = "domain",
           .message = fmt::format("element {} of the source of {} is {:g}, and a chip is known to "
                                  "be right only from {:g} to {:g}",
                                  i, builtin.name, value, range.low, range.high),
           .fix = "scale or clamp the argument, or use the form without `active_`; presil is exact "
                  "here, so it hides the chip's error",
           .causes = {"domain"}});
    }
  }
}

}  // namespace presil::mlu
