#include "sim/mlu/checks/flow.h"

#include <cstring>

#include "models/mlu/vector/vector_unit.h"

namespace presil::mlu {
namespace {

using Word = Arguments::Word;

// The values of one operand that decide a result, whatever the other is. A zero decides an AND, and
// a product too unless the junk could be a NaN. After an infinity no sum is finite, which is how
// kernels keep padding out of a comparison.
class Deciding {
 public:
  Deciding(const Builtin& builtin, Generation generation) : size_(size_of(builtin.type)) {
    const Op op = builtin.op;
    const bool real = is_real(builtin.type);
    if (op == Op::band || op == Op::logical_and ||
        (op == Op::mul && (!real || generation == Generation::mlu200))) {
      mask_ = ~std::uint64_t{0};
    } else if (real && (op == Op::add || op == Op::sub)) {
      mask_ = bits_ =
          builtin.type == Type::f32 ? 0x7f800000 : (builtin.type == Type::f16 ? 0x7c00 : 0x7f80);
    }
  }

  [[nodiscard]] bool any() const { return mask_ != 0; }
  [[nodiscard]] bool is(std::uint64_t value) const { return any() && (value & mask_) == bits_; }
  [[nodiscard]] bool is_at(Word begin, Word i) const {
    std::uint64_t value = 0;
    std::memcpy(&value, as(begin + i * size_), sizeof value);
    return is(value << (64 - 8 * size_) >> (64 - 8 * size_));
  }

 private:
  Word size_;
  std::uint64_t mask_ = 0;
  std::uint64_t bits_ = 0;
};

void map(const Operation& operation, Generation generation, Flow& flow) {
  const Builtin& builtin = operation.builtin;
  const Arguments& call = operation.call;
  const Word size = size_of(builtin.type);
  const ResultHoles result(flow.after[3], size_of(builtin.result));
  const Deciding deciding(builtin, generation);
  if (builtin.b == Operand::scalar && deciding.is(call.b)) return;
  const auto period_of = [&](std::size_t source) {
    return operation.accesses[source].region.bytes / size;
  };
  const bool cancels = builtin.op == Op::bxor || (builtin.op == Op::sub && !is_real(builtin.type));
  if (cancels && operation.accesses[0].region == operation.accesses[1].region) return;

  for (Holes& holes : flow.before) to_elements(holes, size);
  for (std::size_t source = 0; source < 3; ++source) {
    const auto add = [&](Word begin, Word end, Shadow::Value origin) {
      if (!deciding.any() || builtin.b != Operand::vector) return result.add(begin, end, origin);
      const Holes& others = flow.before[1 - source];
      const Word values = operation.accesses[1 - source].region.begin;
      const Word period = period_of(1 - source);
      for (Word i = begin; i < end;) {
        // A run of the other operand that is all written, or all not.
        Word k = i % period;
        const auto next = std::ranges::upper_bound(others, k, {}, &Hole::end);
        if (next != others.end() && next->begin <= k) {
          i += next->end - k;
          continue;
        }
        const Word stop = std::min(end, i + (next != others.end() ? next->begin : period) - k);
        for (; i < stop; ++i, ++k) {
          if (deciding.is_at(values, k)) result.add(std::exchange(begin, i + 1), i, origin);
        }
      }
      result.add(begin, end, origin);
    };
    if (flow.before[source].empty()) continue;
    for (Word start = 0; start < call.n; start += period_of(source)) {
      for (const Hole& hole : flow.before[source]) {
        add(start + hole.begin, std::min(call.n, start + hole.end), hole.origin);
      }
    }
  }
}

// The search for the first or the last element does not look at what is beyond it.
void search(const Operation& operation, Flow& flow) {
  const Builtin& builtin = operation.builtin;
  const Arguments& call = operation.call;
  Holes& holes = flow.before[0];
  to_elements(holes, size_of(builtin.type));
  if (builtin.op == Op::first && count_set(builtin, call.a, 0, holes.front().begin) != 0) return;
  if (builtin.op == Op::last && count_set(builtin, call.a, holes.back().end, call.n) != 0) return;
  (builtin.has_dst ? flow.after[1] : flow.returned)
      .push_back({0, operation.accesses[1].region.bytes, holes.front().origin});
}

void to_masked_elements(const Operation& operation, Holes& of_mask) {
  if (!operation.builtin.bit_mask) to_elements(of_mask, size_of(operation.builtin.type));
}

// After the mask's first hole, nothing is known of where an element goes.
void pack(const Operation& operation, Flow& flow) {
  const Builtin& builtin = operation.builtin;
  const Arguments& call = operation.call;
  const Word size = size_of(builtin.type);
  const Word header = builtin.op == Op::select ? select_header_bytes / size : 0;
  const ResultHoles result(flow.after[2], size);
  to_elements(flow.before[0], size);
  to_masked_elements(operation, flow.before[1]);
  const Holes& mask = flow.before[1];
  const Word known = mask.empty() ? call.n : mask.front().begin;
  Word read = 0;
  Word kept = header;
  const auto place_of = [&](Word element) {
    element = std::max(read, std::min(element, known));
    return kept += count_set(builtin, call.b, std::exchange(read, element), element);
  };
  for (const Hole& hole : flow.before[0]) {
    const Word begin = place_of(hole.begin);
    result.add(begin, place_of(hole.end), hole.origin);
  }
  if (mask.empty()) return;
  const Shadow::Value origin = mask.front().origin;
  result.add(place_of(known), operation.accesses[2].region.bytes / size, origin);
  if (header != 0) flow.after[2].push_back({0, 4, origin});
  if (builtin.family->returns != "void") flow.returned.push_back({0, 0, origin});
}

// The source's holes count where the mask is set, and the destination's own where it is not.
void move_masked(const Operation& operation, Flow& flow) {
  const Word size = size_of(operation.builtin.type);
  const ResultHoles result(flow.after[3], size);
  for (std::size_t source = 0; source < 3; ++source) {
    source == 1 ? to_masked_elements(operation, flow.before[1])
                : to_elements(flow.before[source], size);
    for (const Hole& hole : flow.before[source]) {
      const Word set = count_set(operation.builtin, operation.call.b, hole.begin, hole.end);
      if (source == 1 || set == (source == 0 ? hole.end - hole.begin : 0)) {
        result.add(hole.begin, hole.end, hole.origin);
        continue;
      }
      for (Word i = hole.begin; i < hole.end; ++i) {
        const bool moves = count_set(operation.builtin, operation.call.b, i, i + 1) != 0;
        if (moves == (source == 0)) result.add(i, i + 1, hole.origin);
      }
    }
  }
}

void lookup(const Operation& operation, Flow& flow) {
  const Word size = size_of(operation.builtin.type);
  const ResultHoles result(flow.after[2], size);
  for (Holes& holes : flow.before) to_elements(holes, size);
  for (Word i = 0; i < operation.call.n && !flow.before[1].empty(); ++i) {
    Word index = 0;
    std::memcpy(&index, as(operation.call.a + i * size), size);
    if (const Hole* const hole = hole_at(flow.before[1], index)) result.add(i, i + 1, hole->origin);
  }
  for (const Hole& hole : flow.before[0]) result.add(hole.begin, hole.end, hole.origin);
}

}  // namespace

void Flow::carry_scalar(const Operation& operation, Shadow::Value origin) {
  for (std::size_t i = 0; i < operation.accesses.size(); ++i) {
    const Access& access = operation.accesses[i];
    // An atomic's other result is the target's old value.
    if (!access.write || (operation.builtin.shape == Shape::atomic && !access.atomic)) continue;
    after.at(i).assign({{0, access.region.bytes * access.region.segments(), origin}});
  }
}

void Flow::carry(const Operation& operation, Generation generation) {
  const Word size = size_of(operation.builtin.type);
  switch (operation.builtin.shape) {
    case Shape::map:
      return map(operation, generation, *this);
    case Shape::extreme:
      return after[1].push_back({0, size + 4, before[0].front().origin});
    case Shape::block_sum:
      to_elements(before[0], line_bytes);
      for (const Hole& hole : before[0]) {
        const Word step = operation.accesses[1].region.count > 1 ? size : line_bytes;
        for (Word line = hole.begin; line < hole.end; ++line) {
          after[1].push_back({line * step, line * step + size, hole.origin});
        }
      }
      return;
    case Shape::search:
      return search(operation, *this);
    case Shape::pack:
      return operation.builtin.op == Op::move ? move_masked(operation, *this)
                                              : pack(operation, *this);
    case Shape::pool:
    case Shape::unpool:
    case Shape::transpose:
    case Shape::arrange:
      return carry_image(operation);
    case Shape::lookup:
      return lookup(operation, *this);
    case Shape::compare_to_bits:
      for (Holes& holes : before) {
        to_elements(holes, size);
        after[2].insert(after[2].end(), holes.begin(), holes.end());
      }
      return;
    case Shape::tensor:
      return carry_tensor(operation);
    case Shape::atomic:  // the addend, the target, the new values and the old
      after[1] = after[3] = before[1];
      if (operation.builtin.op == Op::set) after[1].clear();
      after[1].insert(after[1].end(), before[0].begin(), before[0].end());
      after[1].insert(after[1].end(), before[2].begin(), before[2].end());
      return;
    case Shape::copy:
    case Shape::indexed:
      after[1] = before[0];
      return;
    case Shape::fill:
    case Shape::sync:
    case Shape::barrier:
    case Shape::declaration:
    case Shape::scalar:
      return;
  }
}

}  // namespace presil::mlu
