#include "models/mlu/core/execute.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "models/mlu/vector/vector_unit.h"

namespace presil::mlu {
namespace {

using Bound = Machine::Bound;
using Word = Arguments::Word;

void map(Core& core, const Bound& bound, Arguments& call) {
  const Builtin& builtin = *bound.builtin;
  if (!has_work(core, builtin, call.n)) return;
  require(!builtin.cyclic || call.m > 0, builtin, "the period", call.m, "it must be positive");
  require(call.position >= -127 && call.position <= 127, builtin, "the position", call.position,
          "it must be from -127 to 127");
  if (builtin.op == Op::convert && !is_real(builtin.type) && !is_real(builtin.result) &&
      (call.position | call.code) != 0) {
    throw Fault{Kind::unsupported,
                fmt::format("{} is modelled only with positions of 0", builtin.name)};
  }
  require(call.code >= 0 && call.code < std::ssize(fusion_names), builtin, "the code", call.code,
          "it must be one of the FUSION_ constants");
  const Word size = size_of(builtin.type);
  const Word result_bytes = call.n * size_of(builtin.result);
  if (core.is_checked()) {
    const Word period = (builtin.cyclic ? std::min(call.m, call.n) : call.n) * size;
    core.announce(
        builtin, Stream::compute, false,
        {reads(builtin.b == Operand::vector || builtin.c == Operand::vector ? "first source"
                                                                            : "source",
               call.a, call.n * size, size),
         reads("second source", call.b, builtin.b == Operand::vector ? period : 0, size),
         reads("third source", call.c, builtin.c == Operand::vector ? period : 0, size),
         writes("destination", call.dst, result_bytes, size_of(builtin.result))});
  }
  if (taken_over(core, bound, call)) return;
  core.record({.busy = core.costs().elementwise(builtin, call), .kind = Step::Kind::ordered});
  run_map(builtin, bound.loop, call);
}

void fill(Core& core, const Bound& bound, Arguments& call) {
  const Builtin& builtin = *bound.builtin;
  const bool in_nram = builtin.op != Op::set_sram && builtin.op != Op::set_gdram;
  if (core.is_memory_core() && (in_nram || core.has_read_junk())) return;
  require(call.n >= 0, builtin, "the count", call.n, "it cannot be negative");
  if (call.n == 0) return core.announce_empty(builtin, "the count");
  const Word size = size_of(builtin.type);
  Access target = writes("destination", call.dst, call.n * size, size);
  target.in_lines = builtin.family->in_lines;
  for (const Word segnum : {call.segnum, call.dst_segnum1}) {
    require(segnum >= 0, builtin, "the segnum", segnum, "it is one less than a count");
  }
  target.region = {call.dst,        call.n * size,        call.segnum + 1,
                   call.dst_stride, call.dst_segnum1 + 1, call.dst_stride1};
  const Costs& costs = core.costs();
  Step step{.busy = costs.vector(target.region.bytes, target.region.segments()),
            .kind = Step::Kind::ordered};
  if (builtin.is_async) {
    step = {.busy = costs.move(target.region), .kind = Step::Kind::async, .stream = Stream::move};
  } else if (builtin.op == Op::set_sram) {
    target.space = Space::sram;
    step = {
        .busy = costs.move(target.region), .kind = Step::Kind::blocking, .stream = Stream::move};
  } else if (builtin.op == Op::set_gdram) {
    target.space = builtin.name == "__ldramset" ? Space::ldram : Space::gdram;
    const std::uint64_t traffic = costs.dram_traffic(target.region, true);
    step = {0, costs.io(traffic, 1), traffic, Step::Kind::blocking, Stream::io};
  }
  core.announce(builtin, step.stream, builtin.is_async, {target});
  const bool plain = builtin.op == Op::set && target.region.segments() == 1 && !builtin.is_async;
  if (plain && taken_over(core, bound, call)) return;
  core.record(step);
  if (builtin.op == Op::random) call.b = core.next_seed();
  if (builtin.op == Op::random || builtin.op == Op::sequence) return void(bound.loop(call));
  target.region.for_each([&](Word begin, Word) {
    Arguments segment{.dst = begin, .b = call.b, .n = call.n};
    run_map(builtin, bound.loop, segment);
  });
}

void reduce(Core& core, const Bound& bound, Arguments& call) {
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

void pack(Core& core, const Bound& bound, Arguments& call) {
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

void pool(Core& core, const Bound& bound, Arguments& call) {
  const Builtin& builtin = *bound.builtin;
  if (!has_work(core, builtin, call.channels, "the number of channels")) return;
  if (builtin.fields.back() == &Arguments::kw) call.stride_w = call.kw, call.stride_h = call.kh;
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

void atomic(Core& core, const Bound& bound, Arguments& call) {
  const Builtin& builtin = *bound.builtin;
  if (builtin.fields.back() != &Arguments::n) call.n = 1;
  if (!has_work(core, builtin, call.n)) return;
  const Word size = size_of(builtin.type);
  const Word bytes = call.n * size;
  const Object* const object = core.machine().memory().find(call.a);
  const bool in_sram = object != nullptr && object->space == Space::sram;
  const Access target{"target", {call.a, bytes}, true, in_sram ? Space::sram : Space::gdram,
                      size,     false,           true};
  core.announce(
      builtin, Stream::io, false,
      {{"addend", {call.b, builtin.b == Operand::vector ? bytes : 0}, false, Space::nram, size},
       target,
       {"new values", {call.c, builtin.c == Operand::vector ? bytes : 0}, false, Space::nram, size},
       {"destination", {call.dst, builtin.has_dst ? bytes : 0}, true, Space::nram, size}});
  if (builtin.b == Operand::vector) detach(call.b, bytes, call.dst, bytes, 2);
  if (builtin.c == Operand::vector) detach(call.c, bytes, call.dst, bytes, 3);
  for (Word done = 0; done < bytes; done += piece_bytes) {
    const Word part = std::min(piece_bytes, bytes - done);
    Arguments piece{.dst = call.a + done,
                    .a = call.a + done,
                    .b = call.b + (builtin.b == Operand::vector ? done : 0),
                    .c = call.c + (builtin.c == Operand::vector ? done : 0),
                    .n = part / size};
    if (builtin.has_dst) std::memmove(as(call.dst + done), as(piece.a), part);
    run_map(builtin, bound.loop, piece);
  }

  const std::uint64_t traffic = 2 * core.costs().dram_traffic(target.region, false);
  core.record(
      {0, core.costs().io(traffic, 1), in_sram ? 0 : traffic, Step::Kind::blocking, Stream::io});
  core.yield();
}

// The timing model lets all streams wait, whichever are named.
void sync_some(Core& core, const Builtin& builtin, Arguments& call) {
  for (std::size_t i = 0; i < builtin.fields.size(); ++i) call.code |= call.*builtin.fields[i] << i;
  core.announce(builtin, Stream::compute, false, {});
  for (const Stream stream : {Stream::io, Stream::move, Stream::compute}) {
    if ((call.code >> static_cast<int>(stream) & 1) == 0) continue;
    core.record({.kind = Step::Kind::sync, .stream = stream, .op = builtin.op});
  }
}

void sync(Core& core, const Bound& bound, Arguments& call) {
  const Op op = bound.builtin->op;
  if (op == Op::some_streams) return sync_some(core, *bound.builtin, call);
  const Stream stream =
      op == Op::io_stream ? Stream::io : (op == Op::move_stream ? Stream::move : Stream::compute);
  if (op == Op::nothing) return;
  core.announce(*bound.builtin, stream, false, {});
  core.record({.kind = Step::Kind::sync, .stream = stream, .op = op});
}

void barrier(Core& core, const Bound& bound, Arguments&) {
  core.announce(*bound.builtin, Stream::compute, false, {});
  core.barrier(*bound.builtin);
}

decltype(Bound::execute) executor_of(Shape shape) {
  switch (shape) {
    case Shape::map:
      return map;
    case Shape::fill:
      return fill;
    case Shape::extreme:
    case Shape::block_sum:
    case Shape::search:
      return reduce;
    case Shape::pack:
      return pack;
    case Shape::pool:
    case Shape::unpool:
      return pool;
    case Shape::transpose:
      return execute_transpose;
    case Shape::arrange:
      return execute_arrange;
    case Shape::lookup:
      return execute_lookup;
    case Shape::compare_to_bits:
      return execute_compare_to_bits;
    case Shape::indexed:
      return execute_indexed;
    case Shape::tensor:
      return execute_tensor;
    case Shape::copy:
      return execute_copy;
    case Shape::atomic:
      return atomic;
    case Shape::sync:
      return sync;
    case Shape::barrier:
      return barrier;
    case Shape::scalar:
      break;  // runs inline
  }
  return nullptr;
}

}  // namespace

Bound bind(const Builtin& builtin, Generation generation) {
  return {&builtin, executor_of(builtin.shape), find_loop(builtin, generation)};
}

void refuse(const Builtin& builtin, const char* argument, std::int64_t value,
            std::string_view rule) {
  throw Fault{Kind::out_of_bounds,
              fmt::format("{} of {} is {}; {}", argument, builtin.name, value, rule)};
}

}  // namespace presil::mlu
