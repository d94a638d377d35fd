// The matrix unit: products, convolutions, and the order of filters that they need.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "models/mlu/core/execute.h"
#include "models/mlu/core/wram.h"
#include "models/mlu/isa/convolution.h"
#include "models/mlu/matrix/convolve.h"
#include "models/mlu/vector/vector_unit.h"

namespace presil::mlu {
namespace {

using Word = Arguments::Word;

constexpr Word largest_size = 1 << 22;  // bytes; no NRAM or WRAM holds more
constexpr Word int8_products_per_cycle = 4096;

Word round_up(Word value, Word unit) { return (value + unit - 1) / unit * unit; }

void require_fit(const Builtin& builtin, std::initializer_list<Word> sizes) {
  Word product = 1;
  for (const Word size : sizes) {
    product *= size;
    require(product <= largest_size, builtin, "a size", size,
            "with the others, it is more than on-chip memory holds");
  }
}

bool has_work(const Core& core, const Builtin& builtin, const Convolution& x) {
  if (!has_work(core, builtin, x.outputs, "the number of filters") ||
      !has_work(core, builtin, x.channels, "the number of channels") ||
      !has_work(core, builtin, x.height, "the height")) {
    return false;
  }
  require_window(builtin, x);
  require_fit(builtin, {x.height, x.width, x.channels});
  require_fit(builtin, {x.outputs, x.depth()});
  require_fit(builtin, {x.outputs, x.pixels()});
  const Word pixel_bytes = x.channels * size_of(builtin.family->filter);
  require(x.kh * x.kw == 1 || pixel_bytes % filter_alignment == 0, builtin,
          "the number of channels", x.channels,
          "with a window of several pixels, they must span a multiple of 64 bytes");
  return true;
}

// A part of a round takes a whole one.
Picoseconds time_of(const Core& core, const Builtin& builtin, const Convolution& x) {
  const Word of_32 = builtin.type == Type::f32 ? 3
                     : is_real(builtin.type)   ? 12
                                               : 32 / size_of(builtin.type);
  const Word products = x.pixels() * x.depth() * round_up(x.outputs, round_filters);
  return core.costs().vector(0) +
         core.costs().cycles(1 + products * 32 / (int8_products_per_cycle * of_32));
}

// Each bank has an equal part of each round of filters.
Region filters_at(const Core& core, const Builtin& builtin, const char* operand, Word begin,
                  Word count, Word filter_bytes) {
  const Object* const object = core.machine().memory().find(begin);
  if (object != nullptr && object->space != Space::wram) {
    throw FinalFinding(
        {.kind = Kind::wrong_space,
         .message = fmt::format("the {} of {} must be in WRAM, and it is in {}", operand,
                                builtin.name, name_of(object->space)),
         .fix = "use a __wram__ array, and __memcpy the filters there with NRAM2WRAM"});
  }
  const Word group = round_filters / bank_count(core);
  return in_banks(core, builtin, operand,
                  {begin, std::min(group, count) * filter_bytes,
                   std::min(round_up(count, group) / group, bank_count(core)), bank_stride(core),
                   round_up(count, round_filters) / round_filters,
                   round_up(group * filter_bytes, filter_alignment)});
}

void reshape_filter(Core& core, const Builtin& builtin, Arguments& call) {
  if (!has_work(core, builtin, call.n, "the number of filters")) return;
  if (call.n % round_filters != 0) {
    throw FinalFinding(
        {.kind = Kind::bad_count,
         .message = fmt::format("the number of filters of {} is {}; it must be a multiple of 64",
                                builtin.name, call.n),
         .fix = "pad the filters with zeros"});
  }
  for (const Word size : {call.kh, call.kw, call.channels}) {
    require(size > 0, builtin, "a size", size, "it must be positive");
  }
  require_fit(builtin, {call.n, call.kh, call.kw, call.channels});
  const Word size = size_of(builtin.type);
  const Word filter = call.kh * call.kw * call.channels * size;
  const Word bytes = call.n * filter;
  const Word rounds = call.n / round_filters;
  const Word group = round_filters / bank_count(core) * filter;
  const bool copies = builtin.fields.back() == &Arguments::direction;
  require(!copies || call.direction == direction_of(Space::nram, Space::wram), builtin,
          "the direction", call.direction, "it must be NRAM2WRAM");
  if (!copies && rounds > 1 && group % filter_alignment != 0) {
    const Word unit = std::max<Word>(1, filter_alignment / (group / filter * size));
    throw FinalFinding(
        {.kind = Kind::bad_count,
         .message = fmt::format(
             "{} orders {} filters of {} bytes for a plain copy, and each round of 64 must "
             "start at a multiple of 64 bytes in its bank",
             builtin.name, call.n, filter),
         .fix = fmt::format("pad the channels with zeros from {} to {}, in both operands",
                            call.channels, round_up(call.channels, unit))});
  }
  const Region places =
      copies ? filters_at(core, builtin, "destination", call.dst, call.n, filter)
             : Region{call.dst, group, bank_count(core), rounds * group, rounds, group};
  core.announce(builtin, Stream::compute, false,
                {reads("source", call.a, bytes, size),
                 {"destination", places, true, copies ? Space::wram : Space::nram}});
  detach(call.a, bytes, call.dst, bytes, 0);
  places.for_each([&](Word place, Word) {
    std::memcpy(as(place), as(std::exchange(call.a, call.a + group)), group);
  });
  record_vector(core, bytes, 2);
}

}  // namespace

void execute_tensor(Core& core, const Machine::Bound& bound, Arguments& call) {
  const Builtin& builtin = *bound.builtin;
  if (builtin.op == Op::reshape_filter) return reshape_filter(core, builtin, call);
  const Convolution x(builtin, call);
  if (!has_work(core, builtin, x)) return;
  require(call.position >= -127 && call.position <= 127, builtin, "the position", call.position,
          "it must be from -127 to 127");
  const Word size = size_of(builtin.type);
  const Word filter_bytes = x.depth() * size_of(builtin.family->filter);
  const Region filters = filters_at(core, builtin, "filter", call.b, x.outputs, filter_bytes);
  const Word result_size = size_of(builtin.result);
  const Word results = x.pixels() * x.outputs;
  const bool is_partial = builtin.op == Op::conv_partial || builtin.op == Op::expand;
  const Word addends = builtin.c != Operand::vector ? 0 : is_partial ? results : x.outputs;
  core.announce(
      builtin, Stream::compute, false,
      {reads("source", call.a, x.height * x.width * x.channels * size, size),
       {"filter", filters, false, Space::wram},
       reads(is_partial ? "second source" : "bias", call.c, addends * result_size, result_size),
       reads("addend", call.m, call.m != 0 ? results * result_size : 0, result_size),
       writes("destination", call.dst, results * result_size, result_size)});
  convolve(core.machine().chip().generation(), builtin, call, filters);
  core.record({.busy = time_of(core, builtin, x), .kind = Step::Kind::ordered});
}

}  // namespace presil::mlu
