#include "models/mlu/core/execute.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "models/mlu/vector/vector_unit.h"

namespace presil::mlu {
namespace {

using Bound = Machine::Bound;
using Word = Arguments::Word;

constexpr Word atomic_piece_bytes =
    8192;  // read twice, so it should stay in the host's first cache

Access reads(const char* operand, Word begin, Word bytes, Word element) {
  return {operand, {begin, bytes}, false, Space::nram, element, true};
}
Access writes(const char* operand, Word begin, Word bytes, Word element) {
  return {operand, {begin, bytes}, true, Space::nram, element, true};
}

void require(bool holds, const Builtin& builtin, const char* argument, Word value,
             std::string_view rule) {
  if (!holds) [[unlikely]]
    refuse(builtin, argument, value, rule);
}

// False if there is nothing to do: the memory core has no vector unit.
bool has_work(const Core& core, const Builtin& builtin, Word n,
              const char* argument = "the count") {
  if (core.is_memory_core()) return false;
  require(n >= 0, builtin, argument, n, "it cannot be negative");
  if (n == 0) core.announce_empty(builtin, argument);
  return n != 0;
}

void record_vector(Core& core, Word bytes, std::uint64_t passes = 1) {
  core.record({.busy = core.costs().vector(bytes, passes), .kind = Step::Kind::ordered});
}

void map(Core& core, const Bound& bound, Arguments& call) {
  const Builtin& builtin = *bound.builtin;
  if (!has_work(core, builtin, call.n)) return;
  require(!builtin.cyclic || call.m > 0, builtin, "the period", call.m, "it must be positive");
  require(call.position >= -127 && call.position <= 127, builtin, "the position", call.position,
          "it must be from -127 to 127");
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
  record_vector(core, std::max(call.n * size, result_bytes), core.costs().passes_of(builtin.op));
  run_map(builtin, bound.loop, call);
}

void fill(Core& core, const Bound& bound, Arguments& call) {
  const Builtin& builtin = *bound.builtin;
  if (core.is_memory_core() && (builtin.op == Op::set || core.has_read_junk())) return;
  require(call.n >= 0, builtin, "the count", call.n, "it cannot be negative");
  if (call.n == 0) return core.announce_empty(builtin, "the count");
  const Word size = size_of(builtin.type);
  Access target = writes("destination", call.dst, call.n * size, size);
  target.in_lines = builtin.family->in_lines;
  const Costs& costs = core.costs();
  Step step{.busy = costs.vector(target.region.bytes), .kind = Step::Kind::ordered};
  if (builtin.op == Op::set_sram) {
    target.space = Space::sram;
    step = {
        .busy = costs.move(target.region), .kind = Step::Kind::blocking, .stream = Stream::move};
  } else if (builtin.op == Op::set_gdram) {
    target.space = Space::gdram;
    const std::uint64_t traffic = costs.dram_traffic(target.region, true);
    step = {0, costs.io(traffic, 1), traffic, Step::Kind::blocking, Stream::io};
  }
  core.announce(builtin, step.stream, false, {target});
  core.record(step);
  run_map(builtin, bound.loop, call);
}

void reduce(Core& core, const Bound& bound, Arguments& call) {
  const Builtin& builtin = *bound.builtin;
  const Word size = size_of(builtin.type);
  const Word bytes = call.n * size;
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
  core.announce(builtin, Stream::compute, false, {reads("source", call.a, bytes, size), result});
  if (builtin.shape == Shape::block_sum && call.dst > call.a) {
    detach(call.a, bytes, call.dst, bytes, 0);
  }
  const std::uint32_t found =
      searches && bytes == 0 ? (builtin.op == Op::count ? 0 : UINT32_MAX) : bound.loop(call);
  if (searches && builtin.has_dst) std::memcpy(as(call.dst), &found, sizeof found);
  call.result = found;
  const bool returns = searches && !builtin.has_dst;
  core.record({.busy = core.costs().vector(bytes),
               .kind = returns ? Step::Kind::blocking : Step::Kind::ordered});
}

void pack(Core& core, const Bound& bound, Arguments& call) {
  const Builtin& builtin = *bound.builtin;
  if (core.is_memory_core()) return;
  require(call.n >= 0, builtin, "the count", call.n, "it cannot be negative");
  const Word size = size_of(builtin.type);
  const Word bytes = call.n * size;
  const Word header = builtin.op == Op::select ? select_header_bytes : 0;
  const Word start = call.dst;
  if (core.is_checked()) {
    if (call.n == 0) core.announce_empty(builtin, "the count");
    const Access mask = reads("mask", call.b, bytes, size);
    core.probe(builtin, mask);
    const Loop count = find_loop({.shape = Shape::search, .op = Op::count, .type = builtin.type},
                                 Generation::mlu300);
    const Word kept = bytes == 0 ? 0 : count({.a = call.b, .n = call.n});
    core.announce(builtin, Stream::compute, false,
                  {reads("source", call.a, bytes, size), mask,
                   writes("destination", start, header + kept * size, size)});
  }
  call.dst += header;
  if (call.dst > call.a) detach(call.a, bytes, call.dst, bytes, 0);
  if (call.dst > call.b) detach(call.b, bytes, call.dst, bytes, 1);
  const std::uint32_t kept = bound.loop(call);
  if (header != 0) std::memcpy(std::memset(as(start), 0, header), &kept, sizeof kept);
  record_vector(core, bytes);
}

void pool(Core& core, const Bound& bound, Arguments& call) {
  const Builtin& builtin = *bound.builtin;
  if (!has_work(core, builtin, call.channels, "the number of channels")) return;
  require(call.kh > 0 && call.kh <= call.height, builtin, "the window's height", call.kh,
          "it must be from 1 to the input's height");
  require(call.kw > 0 && call.kw <= call.width, builtin, "the window's width", call.kw,
          "it must be from 1 to the input's width");
  require(call.stride_w > 0, builtin, "the stride across", call.stride_w, "it must be positive");
  require(call.stride_h > 0, builtin, "the stride down", call.stride_h, "it must be positive");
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
                   writes("destination", call.dst, pooled, size)});
  } else {
    const Word whole = call.height * call.width * pixel;
    core.announce(builtin, Stream::compute, false,
                  {reads("gradient", call.a, pooled, size), reads("index", call.b, pooled, size),
                   writes("destination", call.dst, whole, size)});
    detach(call.a, pooled, call.dst, whole, 0);
    detach(call.b, pooled, call.dst, whole, 1);
  }
  bound.loop(call);
  record_vector(core, pixel, rows * columns * call.kh * call.kw);
}

void transpose(Core& core, const Bound& bound, Arguments& call) {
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
  detach(call.a, bytes, call.dst, bytes, 0);
  bound.loop(call);
  record_vector(core, bytes, 2);
}

void atomic(Core& core, const Bound& bound, Arguments& call) {
  const Builtin& builtin = *bound.builtin;
  if (builtin.fields.back() != &Arguments::n) call.n = 1;
  if (!has_work(core, builtin, call.n)) return;
  const Word size = size_of(builtin.type);
  const Word bytes = call.n * size;
  const Access target{"target", {call.a, bytes}, true, Space::gdram, size, false, true};
  core.announce(
      builtin, Stream::io, false,
      {{"addend", {call.b, builtin.b == Operand::vector ? bytes : 0}, false, Space::nram, size},
       target,
       {"destination", {call.dst, builtin.has_dst ? bytes : 0}, true, Space::nram, size}});
  if (builtin.b == Operand::vector) detach(call.b, bytes, call.dst, bytes, 2);
  for (Word done = 0; done < bytes; done += atomic_piece_bytes) {
    const Word part = std::min(atomic_piece_bytes, bytes - done);
    Arguments piece{.dst = call.a + done,
                    .a = call.a + done,
                    .b = call.b + (builtin.b == Operand::vector ? done : 0),
                    .n = part / size};
    if (builtin.has_dst) std::memmove(as(call.dst + done), as(piece.a), part);
    run_map(builtin, bound.loop, piece);
  }

  const std::uint64_t traffic = 2 * core.costs().dram_traffic(target.region, false);
  core.record({0, core.costs().io(traffic, 1), traffic, Step::Kind::blocking, Stream::io});
  core.yield();
}

void sync(Core& core, const Bound& bound, Arguments&) {
  const Op op = bound.builtin->op;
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
      return transpose;
    case Shape::copy:
      return execute_copy;
    case Shape::atomic:
      return atomic;
    case Shape::sync:
      return sync;
    case Shape::barrier:
      return barrier;
    case Shape::indexed:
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
