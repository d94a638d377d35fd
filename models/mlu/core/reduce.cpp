// The builtins whose result is smaller than their source: reductions, selection by a mask, and
// pools with their gradients.
#include <cstring>

#include "models/mlu/core/execute.h"
#include "models/mlu/vector/vector_unit.h"

namespace presil::mlu {
namespace {

using Bound = Machine::Bound;
using Word = Arguments::Word;

// Moves a mask of bits to b, where the other masks are.
Access mask_of(const Builtin& builtin, Arguments& call) {
  const Word size = size_of(builtin.type);
  if (!builtin.bit_mask) return reads("mask", call.b, call.n * size, size);
  return reads("mask", call.b = call.c, (call.n + 7) / 8, 1);
}

// It counts as reading and writing all of its destination.
void move_masked(Core& core, const Bound& bound, Arguments& call) {
  const Builtin& builtin = *bound.builtin;
  if (!has_work(core, builtin, call.n)) return;
  const Word size = size_of(builtin.type);
  const Word bytes = call.n * size;
  const Access mask = mask_of(builtin, call);
  core.announce(
      builtin, Stream::compute, false,
      {reads("source", call.a, bytes, size), mask, reads("destination", call.dst, bytes, size),
       writes("destination", call.dst, bytes, size)});
  if (call.dst > call.a) detach(call.a, bytes, call.dst, bytes, 0);
  if (call.dst > call.b || builtin.bit_mask) detach(call.b, mask.region.bytes, call.dst, bytes, 1);
  bound.loop(call);
  record_vector(core, bytes);
}

}  // namespace

void execute_reduce(Core& core, const Bound& bound, Arguments& call) {
  const Builtin& builtin = *bound.builtin;
  const Word size = size_of(builtin.type);
  const Word bytes = builtin.bit_mask ? (call.n + 7) / 8 : call.n * size;
  if (builtin.bit_mask) call.a = call.c;
  if (core.is_memory_core()) return;
  const bool searches = builtin.shape == Shape::search;
  const bool may_be_empty = builtin.shape != Shape::extreme;
  require(call.n >= (may_be_empty ? 0 : 1), builtin, "the count", call.n,
          may_be_empty ? "it cannot be negative" : "it must be positive");
  if (call.n == 0) core.announce_empty(builtin, "the count");

  Access result = searches ? writes("destination", call.dst, builtin.has_dst ? 4 : 0, 4)
                           : writes("destination", call.dst, size + 4, size);
  if (builtin.shape == Shape::block_sum) {
    const bool zeroes = core.machine().chip().generation() == Generation::mlu200 || bytes == 0;
    result.region = zeroes ? Region{call.dst, bytes}
                           : Region{call.dst, size, (bytes - 1) / line_bytes + 1, line_bytes};
  }
  core.announce(builtin, Stream::compute, false,
                {reads("source", call.a, bytes, builtin.bit_mask ? 1 : size), result});
  if (!builtin.bit_mask && taken_over(core, bound, call)) return;
  if (builtin.shape == Shape::block_sum && call.dst > call.a) {
    detach(call.a, bytes, call.dst, bytes, 0);
  }
  const std::uint32_t found =
      searches && bytes == 0 ? (builtin.op == Op::first || builtin.op == Op::last ? UINT32_MAX : 0)
                             : bound.loop(call);
  if (searches && builtin.has_dst) std::memcpy(as(call.dst), &found, sizeof found);
  call.result = found;
  const bool returns = searches && !builtin.has_dst;
  core.record({.busy = core.costs().vector(bytes),
               .kind = returns ? Step::Kind::blocking : Step::Kind::ordered});
}

void execute_pack(Core& core, const Bound& bound, Arguments& call) {
  const Builtin& builtin = *bound.builtin;
  if (builtin.op == Op::move) return move_masked(core, bound, call);
  if (core.is_memory_core()) return;
  require(call.n >= 0, builtin, "the count", call.n, "it cannot be negative");
  const Word size = size_of(builtin.type);
  const Word bytes = call.n * size;
  const Word header = builtin.op == Op::select ? select_header_bytes : 0;
  const Word start = call.dst;
  const Access mask = mask_of(builtin, call);
  if (core.is_checked()) {
    if (call.n == 0) core.announce_empty(builtin, "the count");
    core.probe(builtin, mask);
    const Word kept = count_set(builtin, call.b, 0, call.n);
    core.announce(builtin, Stream::compute, false,
                  {reads("source", call.a, bytes, size), mask,
                   writes("destination", start, header + kept * size, size)});
  }
  const bool returns = builtin.family->returns != "void";
  if (!returns && !builtin.bit_mask && taken_over(core, bound, call)) return;
  call.dst += header;
  if (call.dst > call.a) detach(call.a, bytes, call.dst, bytes, 0);
  if (call.dst > call.b || builtin.bit_mask) detach(call.b, mask.region.bytes, call.dst, bytes, 1);
  const std::uint32_t kept = bound.loop(call);
  if (header != 0) std::memcpy(std::memset(as(start), 0, header), &kept, sizeof kept);
  call.result = kept;
  core.record({.busy = core.costs().vector(bytes),
               .kind = returns ? Step::Kind::blocking : Step::Kind::ordered});
}

void execute_pool(Core& core, const Bound& bound, Arguments& call) {
  const Builtin& builtin = *bound.builtin;
  if (!has_work(core, builtin, call.channels, "the number of channels")) return;
  if (builtin.fields.back() == &Arguments::kw) {
    call.stride_w = call.kw;
    call.stride_h = call.kh;
  }
  require_window(builtin, call);
  require(call.height * call.width <= INT32_MAX / call.channels, builtin, "the height", call.height,
          "with this width and these channels, no NRAM holds the input");
  const Word size = size_of(builtin.type);
  const Word pixel = call.channels * size;
  const Word rows = pooled_height(call);
  const Word columns = pooled_width(call);
  const Word pooled = rows * columns * pixel;
  if (builtin.shape == Shape::pool) {
    const Word last = ((rows - 1) * call.stride_h + call.kh - 1) * call.width +
                      (columns - 1) * call.stride_w + call.kw;
    core.announce(builtin, Stream::compute, false,
                  {reads("source", call.a, last * pixel, size),
                   writes("indices", call.dst + call.dst_stride,
                          builtin.op == Op::max_value_index ? pooled : 0, size),
                   writes("destination", call.dst, pooled, size)});
  } else {
    const Word whole = call.height * call.width * pixel;
    core.announce(builtin, Stream::compute, false,
                  {reads("gradient", call.a, pooled, size),
                   reads("index", call.b, builtin.op == Op::mean ? 0 : pooled, size),
                   writes("destination", call.dst, whole, size)});
    detach(call.a, pooled, call.dst, whole, 0);
    detach(call.b, pooled, call.dst, whole, 1);
  }
  if (taken_over(core, bound, call)) return;
  bound.loop(call);
  record_vector(core, pixel, rows * columns * call.kh * call.kw);
}

}  // namespace presil::mlu
