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
    throw FinalFinding(
        {.kind = Kind::unsupported,
         .message = fmt::format("{} is modelled only with positions of 0", builtin.name)});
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
  const Region rows = target.region.joined();
  const bool repeats = rows.segments() != 1;
  const Word pattern = repeats ? word(scratch(3, rows.bytes)) : rows.begin;
  Arguments first{.dst = pattern, .b = call.b, .n = rows.bytes / size};
  run_map(builtin, bound.loop, first);
  if (!repeats) return;
  const Loop copy_row = find_layout_loop({.shape = Shape::copy});
  for (Word j = 0; j < rows.count1; ++j) {
    copy_row({.dst = rows.start(0, j),
              .a = pattern,
              .n = rows.bytes,
              .dst_stride = rows.stride,
              .segnum = rows.count - 1});
  }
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

void declaration(Core& core, const Bound& bound, Arguments& call) {
  require(call.n >= 0, *bound.builtin, "the size", call.n, "it cannot be negative");
  core.announce(*bound.builtin, Stream::compute, false, {});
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
      return execute_reduce;
    case Shape::pack:
      return execute_pack;
    case Shape::pool:
    case Shape::unpool:
      return execute_pool;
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
    case Shape::declaration:
      return declaration;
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
  throw FinalFinding(
      {.kind = Kind::out_of_bounds,
       .message = fmt::format("{} of {} is {}; {}", argument, builtin.name, value, rule)});
}

}  // namespace presil::mlu
