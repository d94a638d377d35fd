#include "sim/mlu_checks/flow.h"

#include <cstring>

#include "models/mlu/vector/vector_unit.h"

namespace presil::mlu {
namespace {

using Word = Arguments::Word;

// The same holes in whole elements, counted in elements.
void to_elements(Holes& holes, Word size) {
  for (Hole& hole : holes) hole = {hole.begin / size, (hole.end + size - 1) / size, hole.origin};
}

// Collects a result's holes, given in elements.
class Result {
 public:
  Result(Holes& holes, Word size) : holes_(holes), size_(size) {}

  void add(Word begin, Word end, Shadow::Value origin) const {
    if (begin >= end) return;
    if (!holes_.empty() && holes_.back().end == begin * size_ && holes_.back().origin == origin) {
      holes_.back().end = end * size_;
    } else {
      holes_.push_back({begin * size_, end * size_, origin});
    }
  }

 private:
  Holes& holes_;
  Word size_;
};

const Hole* hole_at(const Holes& sorted, Word element) {
  const auto found = std::ranges::upper_bound(sorted, element, {}, &Hole::end);
  return found != sorted.end() && found->begin <= element ? &*found : nullptr;
}

// The values of one operand that decide a result, whatever the other is. A zero decides an AND, and
// a product too unless the junk could be a NaN. After an infinity no sum is finite, which is how
// kernels keep padding out of a comparison.
class Deciding {
 public:
  Deciding(const Builtin& builtin, Generation generation) : size_(size_of(builtin.type)) {
    const Op op = builtin.op;
    const bool real = is_real(builtin.type);
    if (op == Op::band || op == Op::both ||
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
  const Result result(flow.after[3], size_of(builtin.result));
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
  if (!operation.builtin.bit_mask) return to_elements(of_mask, size_of(operation.builtin.type));
  for (Hole& hole : of_mask)
    hole = {8 * hole.begin, std::min(8 * hole.end, operation.call.n), hole.origin};
}

// After the mask's first hole, nothing is known of where an element goes.
void pack(const Operation& operation, Flow& flow) {
  const Builtin& builtin = operation.builtin;
  const Arguments& call = operation.call;
  const Word size = size_of(builtin.type);
  const Word header = builtin.op == Op::select ? select_header_bytes / size : 0;
  const Result result(flow.after[2], size);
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
  const Result result(flow.after[3], size);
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

// Calls visit(pixel, first channel, end channel) for each pixel of the hole.
template <typename Visit>
void for_each_pixel(const Hole& hole, Word channels, Visit visit) {
  for (Word pixel = hole.begin / channels; pixel * channels < hole.end; ++pixel) {
    const Word start = pixel * channels;
    visit(pixel, std::max(hole.begin - start, Word{0}), std::min(hole.end - start, channels));
  }
}

void pool(const Operation& operation, Flow& flow) {
  const Arguments& x = operation.call;
  const Word size = size_of(operation.builtin.type);
  const Word rows = pooled_height(x);
  const Word columns = pooled_width(x);
  const Result result(flow.after[2], size);
  const auto first_window = [](Word at, Word length, Word stride) {
    return at < length ? 0 : (at - length) / stride + 1;
  };
  to_elements(flow.before[0], size);
  for (const Hole& hole : flow.before[0]) {
    for_each_pixel(hole, x.channels, [&](Word pixel, Word begin, Word end) {
      const Word down = pixel / x.width;
      const Word across = pixel % x.width;
      for (Word row = first_window(down, x.kh, x.stride_h); row < rows && row * x.stride_h <= down;
           ++row) {
        for (Word column = first_window(across, x.kw, x.stride_w);
             column < columns && column * x.stride_w <= across; ++column) {
          const Word start = (row * columns + column) * x.channels;
          result.add(start + begin, start + end, hole.origin);
        }
      }
    });
  }
  if (operation.builtin.op == Op::max_value_index) flow.after[1] = flow.after[2];
}

// A gradient with a hole reaches the pixel at its index. An index with one may reach any.
void unpool(const Operation& operation, Flow& flow) {
  const Arguments& x = operation.call;
  const Word size = size_of(operation.builtin.type);
  const Word columns = pooled_width(x);
  const Result result(flow.after[2], size);
  for (std::size_t source = 0; source < 2; ++source) {
    to_elements(flow.before[source], size);
    for (const Hole& hole : flow.before[source]) {
      for_each_pixel(hole, x.channels, [&](Word pixel, Word begin, Word end) {
        const Word corner = pixel / columns * x.stride_h * x.width + pixel % columns * x.stride_w;
        const auto reach = [&](Word index, Word from, Word to) {
          const Word start = (corner + index / x.kw * x.width + index % x.kw) * x.channels;
          if (index < x.kh * x.kw) result.add(start + from, start + to, hole.origin);
        };
        const bool spreads = source == 1 || operation.builtin.op == Op::mean;
        for (Word index = 0; spreads && index < x.kh * x.kw; ++index) reach(index, begin, end);
        for (Word channel = begin; !spreads && channel < end; ++channel) {
          Word index = 0;
          std::memcpy(&index, as(x.b + (pixel * x.channels + channel) * size), size);
          reach(index, channel, channel + 1);
        }
      });
    }
  }
}

void transpose(const Operation& operation, Flow& flow) {
  const Word size = size_of(operation.builtin.type);
  const Word height = operation.call.height;
  const Word width = operation.call.width;
  const Result result(flow.after[1], size);
  to_elements(flow.before[0], size);
  for (const Hole& hole : flow.before[0]) {
    Word row = hole.begin / width;
    Word column = hole.begin % width;
    const Word whole_rows = (hole.end - hole.begin) / width;
    const Word rest = (hole.end - hole.begin) % width;
    for (Word i = 0; i < (whole_rows != 0 ? width : rest); ++i) {
      const Word start = column * height + row;
      result.add(start, start + whole_rows + (i < rest ? 1 : 0), hole.origin);
      if (++column == width) column = 0, ++row;
    }
  }
}

// Where a rotation, a mirror or a padding puts an element.
Word place_of(Op op, const Arguments& x, Word element) {
  const Word channels = op == Op::pad ? x.channels : 1;
  const Word row = element / channels / x.width;
  const Word column = element / channels % x.width;
  if (op == Op::mirror) return row * x.width + x.width - 1 - column;
  if (op == Op::rotate90) return column * x.height + x.height - 1 - row;
  if (op == Op::rotate180) return x.height * x.width - 1 - element;
  if (op == Op::rotate270) return (x.width - 1 - column) * x.height + row;
  return ((x.kh + row) * (x.kw + x.width + x.stride_w) + x.kw + column) * channels +
         element % channels;
}

void arrange(const Operation& operation, Flow& flow) {
  const Word size = size_of(operation.builtin.type);
  const Result result(flow.after[1], size);
  to_elements(flow.before[0], size);
  for (const Hole& hole : flow.before[0]) {
    for (Word element = hole.begin; element < hole.end; ++element) {
      const Word place = place_of(operation.builtin.op, operation.call, element);
      result.add(place, place + 1, hole.origin);
    }
  }
}

void lookup(const Operation& operation, Flow& flow) {
  const Word size = size_of(operation.builtin.type);
  const Result result(flow.after[2], size);
  for (Holes& holes : flow.before) to_elements(holes, size);
  for (Word i = 0; i < operation.call.n && !flow.before[1].empty(); ++i) {
    Word index = 0;
    std::memcpy(&index, as(operation.call.a + i * size), size);
    if (const Hole* const hole = hole_at(flow.before[1], index)) result.add(i, i + 1, hole->origin);
  }
  for (const Hole& hole : flow.before[0]) result.add(hole.begin, hole.end, hole.origin);
}

}  // namespace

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
      return pool(operation, *this);
    case Shape::unpool:
      return unpool(operation, *this);
    case Shape::transpose:
      return transpose(operation, *this);
    case Shape::arrange:
      return arrange(operation, *this);
    case Shape::lookup:
      return lookup(operation, *this);
    case Shape::compare_to_bits:
      for (Holes& holes : before) {
        to_elements(holes, 8 * size);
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
    case Shape::scalar:
      return;
  }
}

}  // namespace presil::mlu
