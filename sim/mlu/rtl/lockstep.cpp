#include "sim/mlu/rtl/lockstep.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/base/element.h"
#include "models/mlu/vector/vector_unit.h"
#include "sim/rtl/adapter/comparison.h"

namespace presil::rtl {
namespace {

using mlu::Builtin;
using mlu::Type;

constexpr std::size_t max_inputs_shown = 8;

std::uint32_t element(Type type, const std::byte* elements, std::int64_t index) {
  return Element::at(elements, index, size_of(type), is_real(type)).bits;
}

std::string show(const Builtin& builtin, Type type, std::uint32_t bits) {
  const Element it{bits, static_cast<std::size_t>(size_of(type)), is_real(type)};
  return is_bitwise(builtin) ? it.hex() : it.text();
}

}  // namespace

void run_on_model(const mlu::Machine::Bound& bound, mlu::Arguments& call) {
  if (bound.builtin->shape == mlu::Shape::pool) {
    bound.loop(call);
  } else {
    run_map(*bound.builtin, bound.loop, call);
  }
}

void Lockstep::predict(const mlu::Machine::Bound& bound, const mlu::Arguments& call,
                       const Encoded& encoded) {
  for (const int i : {0, 1}) {
    const Extent& source = i == 0 ? encoded.a : encoded.b;
    sources_[i] = mlu::as(source.begin);
    if (!source.overlaps(encoded.dst)) continue;
    saved_[i].assign(sources_[i], sources_[i] + source.bytes);
    sources_[i] = saved_[i].data();
  }
  expected_.resize(std::max<std::size_t>(expected_.size(), encoded.dst.bytes));
  mlu::Arguments aside = call;
  aside.dst = mlu::word(expected_.data());
  run_on_model(bound, aside);
}

std::vector<std::uint32_t> Lockstep::inputs_of(const Builtin& builtin, const mlu::Arguments& call,
                                               std::int64_t index) const {
  std::vector<std::uint32_t> inputs;
  if (builtin.shape == mlu::Shape::pool) {
    const std::int64_t window = index / call.channels;
    const std::int64_t top = window / pooled_width(call) * call.stride_h;
    const std::int64_t left = window % pooled_width(call) * call.stride_w;
    for (std::int64_t k = 0; k < call.kh * call.kw; ++k) {
      const std::int64_t pixel = (top + k / call.kw) * call.width + left + k % call.kw;
      inputs.push_back(
          element(builtin.type, sources_[0], pixel * call.channels + index % call.channels));
    }
    return inputs;
  }
  if (builtin.shape != mlu::Shape::fill)
    inputs.push_back(element(builtin.type, sources_[0], index));
  if (builtin.b == mlu::Operand::vector) {
    inputs.push_back(element(builtin.type, sources_[1], builtin.cyclic ? index % call.m : index));
  } else if (builtin.b == mlu::Operand::scalar || builtin.shape == mlu::Shape::fill) {
    inputs.push_back(element(builtin.type, reinterpret_cast<const std::byte*>(&call.b), 0));
  }
  return inputs;
}

std::optional<std::string> Lockstep::compare(const Builtin& builtin, const mlu::Arguments& call,
                                             const Encoded& encoded,
                                             const WhenWritten& when_written) const {
  const Type type = builtin.result;
  Comparison comparison(mlu::as(encoded.dst.begin), expected_.data(), size_of(type));
  // Where the RTL wrote nothing, the program sees what was there before, so that counts too.
  comparison.add(0, encoded.dst.bytes, [](std::size_t /*offset*/) { return true; });
  if (!comparison.differs()) return {};

  const auto first = static_cast<std::int64_t>(comparison.first());
  const std::int64_t widest = std::max(size_of(builtin.type), size_of(type));
  const std::int64_t in_beat = first % encoded.instruction.op_period_i % (mlu::line_bytes / widest);
  const std::vector<std::uint32_t> inputs = inputs_of(builtin, call, first);
  std::string shown;
  for (std::size_t i = 0; i < std::min(inputs.size(), max_inputs_shown); ++i) {
    shown += (i == 0 ? "" : ", ") + show(builtin, builtin.type, inputs[i]);
  }
  if (inputs.size() > max_inputs_shown) {
    shown += fmt::format(" and {} more", inputs.size() - max_inputs_shown);
  }
  const std::int64_t lane = is_bitwise(builtin) ? in_beat * widest / 4 : in_beat;
  return comparison.text(
      fmt::format("element {}, in lane {}, {}", first, lane, when_written(first * size_of(type))),
      shown, [&](const std::byte* elements, std::int64_t index) {
        return show(builtin, type, element(type, elements, index));
      });
}

}  // namespace presil::rtl
