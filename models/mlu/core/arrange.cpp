// The builtins that put elements in other places: transpositions, rotations, padding, look-ups and
// masks of bits.
#include <cstring>

#include "models/mlu/core/execute.h"
#include "models/mlu/vector/vector_unit.h"

namespace presil::mlu {
namespace {

using Bound = Machine::Bound;
using Word = Arguments::Word;

void pad(Core& core, const Builtin& builtin, Arguments& call) {
  if (builtin.fields.back() == &Arguments::kw) {
    call.stride_h = call.kh;
    call.stride_w = call.kw;
  }
  if (!has_work(core, builtin, call.channels, "the number of channels")) return;
  for (const Word side : {call.kh, call.stride_h, call.kw, call.stride_w}) {
    require(side >= 0 && side < 1 << 20, builtin, "a padding", side, "it must be from 0 to 2^20");
  }
  const Word size = size_of(builtin.type);
  const Word pixel = call.channels * size;
  const Word width = call.kw + call.width + call.stride_w;
  const Word height = call.kh + call.height + call.stride_h;
  require(height * width <= INT32_MAX / call.channels, builtin, "the height", call.height,
          "with this width and these channels, no NRAM holds the result");
  const Word row = call.width * pixel;
  const Word bytes = height * width * pixel;
  core.announce(builtin, Stream::compute, false,
                {reads("source", call.a, call.height * row, size),
                 writes("destination", call.dst, bytes, size)});
  detach(call.a, call.height * row, call.dst, bytes, 0);
  Word done = 0;
  for (Word y = 0; y < call.height; ++y) {
    const Word start = ((call.kh + y) * width + call.kw) * pixel;
    std::memset(as(call.dst + done), 0, start - done);
    std::memcpy(as(call.dst + start), as(call.a + y * row), row);
    done = start + row;
  }
  std::memset(as(call.dst + done), 0, bytes - done);
  record_vector(core, bytes);
}

}  // namespace

void execute_transpose(Core& core, const Bound& bound, Arguments& call) {
  const Builtin& builtin = *bound.builtin;
  if (!has_work(core, builtin, call.height, "the height") ||
      !has_work(core, builtin, call.width, "the width"))
    return;
  require(call.height * call.width <= INT32_MAX, builtin, "the height", call.height,
          "with this width, no NRAM holds the input");
  const Word size = size_of(builtin.type);
  const Word bytes = call.height * call.width * size;
  core.announce(
      builtin, Stream::compute, false,
      {reads("source", call.a, bytes, size), writes("destination", call.dst, bytes, size)});
  if (taken_over(core, bound, call)) return;
  detach(call.a, bytes, call.dst, bytes, 0);
  bound.loop(call);
  record_vector(core, bytes, 2);
}

void execute_arrange(Core& core, const Bound& bound, Arguments& call) {
  const Builtin& builtin = *bound.builtin;
  if (!has_work(core, builtin, call.height, "the height") ||
      !has_work(core, builtin, call.width, "the width")) {
    return;
  }
  const Word count = call.height * call.width;
  require(count <= INT32_MAX, builtin, "the height", call.height,
          "with this width, no NRAM holds the input");
  if (builtin.op == Op::pad) return pad(core, builtin, call);
  const Word size = size_of(builtin.type);
  core.announce(builtin, Stream::compute, false,
                {reads("source", call.a, count * size, size),
                 writes("destination", call.dst, count * size, size)});
  detach(call.a, count * size, call.dst, count * size, 0);
  if (builtin.op == Op::rotate180) {
    call.height = 1;
    call.width = count;
  }
  bound.loop(call);
  record_vector(core, count * size, 2);
}

void execute_lookup(Core& core, const Bound& bound, Arguments& call) {
  const Builtin& builtin = *bound.builtin;
  if (!has_work(core, builtin, call.n)) return;
  require(call.m > 0, builtin, "the table's size", call.m, "it must be positive");
  const Word size = size_of(builtin.type);
  const Word bytes = call.n * size;
  core.announce(builtin, Stream::compute, false,
                {reads("indices", call.a, bytes, size), reads("table", call.b, call.m * size, size),
                 writes("destination", call.dst, bytes, size)});
  if (call.dst > call.a) detach(call.a, bytes, call.dst, bytes, 0);
  detach(call.b, call.m * size, call.dst, bytes, 1);
  bound.loop(call);
  record_vector(core, bytes, 2);
}

void execute_compare_to_bits(Core& core, const Bound& bound, Arguments& call) {
  const Builtin& builtin = *bound.builtin;
  if (!has_work(core, builtin, call.n)) return;
  const Word size = size_of(builtin.type);
  const Word bytes = call.n * size;
  core.announce(
      builtin, Stream::compute, false,
      {reads("first source", call.a, bytes, size), reads("second source", call.b, bytes, size),
       writes("destination", call.dst, (call.n + 7) / 8, 1)});
  const Builtin compare{.shape = Shape::map,
                        .op = builtin.op,
                        .type = builtin.type,
                        .result = builtin.type,
                        .b = Operand::vector};
  const Loop loop = find_loop(compare, core.machine().chip().generation());
  const Word mask = word(scratch(3, piece_bytes + 64 * size));
  if (call.dst > call.a) detach(call.a, bytes, call.dst, bytes / size, 0);
  if (call.dst > call.b) detach(call.b, bytes, call.dst, bytes / size, 1);
  for (Word done = 0; done < bytes; done += piece_bytes) {
    const Word count = std::min(piece_bytes, bytes - done) / size;
    Arguments elements{.dst = mask, .a = call.a + done, .b = call.b + done, .n = count};
    run_map(compare, loop, elements);
    bound.loop({.dst = call.dst + done / size / 8, .a = mask, .n = count});
  }
  record_vector(core, bytes);
}

}  // namespace presil::mlu
