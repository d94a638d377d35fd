// How pools, transpositions, rotations and padding carry unwritten bytes.
#include <cstring>

#include "models/mlu/vector/vector_unit.h"
#include "sim/mlu/checks/flow.h"

namespace presil::mlu {
namespace {

using Word = Arguments::Word;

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
  const ResultHoles result(flow.after[2], size);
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
  const ResultHoles result(flow.after[2], size);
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
  const ResultHoles result(flow.after[1], size);
  to_elements(flow.before[0], size);
  for (const Hole& hole : flow.before[0]) {
    Word row = hole.begin / width;
    Word column = hole.begin % width;
    const Word whole_rows = (hole.end - hole.begin) / width;
    const Word rest = (hole.end - hole.begin) % width;
    for (Word i = 0; i < (whole_rows != 0 ? width : rest); ++i) {
      const Word start = column * height + row;
      result.add(start, start + whole_rows + (i < rest ? 1 : 0), hole.origin);
      if (++column == width) {
        column = 0;
        ++row;
      }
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
  const ResultHoles result(flow.after[1], size);
  to_elements(flow.before[0], size);
  for (const Hole& hole : flow.before[0]) {
    for (Word element = hole.begin; element < hole.end; ++element) {
      const Word place = place_of(operation.builtin.op, operation.call, element);
      result.add(place, place + 1, hole.origin);
    }
  }
}

}  // namespace

void Flow::carry_image(const Operation& operation) {
  const Shape shape = operation.builtin.shape;
  if (shape == Shape::pool) return pool(operation, *this);
  if (shape == Shape::unpool) return unpool(operation, *this);
  if (shape == Shape::transpose) {
    transpose(operation, *this);
  } else {
    arrange(operation, *this);
  }
}

}  // namespace presil::mlu
