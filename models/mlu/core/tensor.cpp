// The matrix unit: products, convolutions, and the order of filters that they need.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "models/mlu/core/execute.h"
#include "models/mlu/core/wram.h"
#include "models/mlu/isa/convolution.h"
#include "models/mlu/matrix/multiply.h"
#include "models/mlu/vector/vector_unit.h"

namespace presil::mlu {
namespace {

using Word = Arguments::Word;

constexpr Word largest_size = 1 << 22;  // bytes; no NRAM or WRAM holds more
constexpr Word int8_products_per_cycle = 4096;
constexpr Word tile_elements = 1 << 17;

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

void convert(const Core& core, Word to, Type to_type, Word from, Type from_type, Word count) {
  if (to_type == from_type) {
    std::memmove(as(to), as(from), count * size_of(to_type));
    return;
  }
  const Generation generation = core.machine().chip().generation();
  const Builtin builtin{.shape = Shape::map,
                        .op = Op::convert,
                        .type = from_type,
                        .result = to_type,
                        .rounding = generation == Generation::mlu200 ? Rounding::rd : Rounding::rn};
  Arguments call{.dst = to, .a = from, .n = count};
  run_map(builtin, find_loop(builtin, generation), call);
}

// Sums of integers are exact: in float where they stay below 2^24, and else in double.
template <typename Sum>
class Convolver {
 public:
  Convolver(const Core& core, const Builtin& builtin, const Arguments& call)
      : core_(core), builtin_(builtin), call_(call), x_(builtin, call) {}

  void run(const Region& filters) {
    static std::vector<Sum> input_room, filter_room, sums;
    const Sum* const input =
        widened(call_.a, builtin_.type, x_.height * x_.width * x_.channels, input_room);
    const Sum* const weights =
        widened(gathered(filters), builtin_.family->filter, x_.outputs * x_.depth(), filter_room);
    sums.assign(x_.pixels() * x_.outputs + line_bytes, 0);
    if (x_.kh * x_.kw * x_.stride_h * x_.stride_w == 1) {
      add_product(sums.data(), input, weights, x_.pixels());
    } else {
      add_windows(sums.data(), input, weights);
    }
    store(sums.data());
  }

 private:
  static Sum* room_for(std::vector<Sum>& room, Word count) {
    room.resize(std::max<std::size_t>(room.size(), count));
    return room.data();
  }

  [[nodiscard]] Word gathered(const Region& filters) const {
    std::byte* const dense = scratch(3, x_.outputs * filters.bytes);
    Word done = 0;
    filters.for_part(0, x_.outputs * filters.bytes, [&](Word begin, Word bytes) {
      std::memcpy(dense + std::exchange(done, done + bytes), as(begin), bytes);
    });
    return word(dense);
  }

  const Sum* widened(Word from, Type type, Word count, std::vector<Sum>& room) const {
    if constexpr (std::is_same_v<Sum, float>) {
      if (type == Type::f32) return as<Sum>(from);
      convert(core_, word(room_for(room, count)), Type::f32, from, type, count);
    } else if (type == Type::i8) {
      std::copy_n(as<std::int8_t>(from), count, room_for(room, count));
    } else {
      std::copy_n(as<std::int16_t>(from), count, room_for(room, count));
    }
    return room.data();
  }

  void add_product(Sum* sums, const Sum* input, const Sum* weights, Word rows) const {
    multiply({sums, input, weights, rows, x_.outputs, x_.depth(), std::is_same_v<Sum, double>});
  }

  // Some windows at a time, each laid out as a row.
  void add_windows(Sum* sums, const Sum* input, const Sum* weights) const {
    static std::vector<Sum> room;
    const Word run = x_.kw * x_.channels;
    const Word at_once = std::max<Word>(1, tile_elements / x_.depth());
    for (Word first = 0; first < x_.pixels(); first += at_once) {
      const Word count = std::min(at_once, x_.pixels() - first);
      Sum* const windows = room_for(room, count * x_.depth());
      for (Word i = 0; i < count * x_.kh; ++i) {
        std::copy_n(input + x_.input_of(first + i / x_.kh, i % x_.kh * run), run,
                    windows + i * run);
      }
      add_product(sums + first * x_.outputs, windows, weights, count);
    }
  }

  // Scaled, with the addend added in float, and then rounded to the result's type.
  void store(Sum* sums) const {
    static std::vector<float> narrow, addends;
    const Word count = x_.pixels() * x_.outputs;
    float* values = nullptr;
    if constexpr (std::is_same_v<Sum, float>) {
      values = sums;
    } else {
      narrow.resize(count + line_bytes);
      values = narrow.data();
    }
    if (call_.position != 0 || !std::is_same_v<Sum, float>) {
      const Sum scale = std::ldexp(Sum{1}, static_cast<int>(call_.position));
      for (Word i = 0; i < count; ++i) values[i] = static_cast<float>(sums[i] * scale);
    }
    if (builtin_.op == Op::expand) {
      const float* const factor = as<float>(call_.c);
      const float* const addend = as<float>(call_.m);
      for (Word i = 0; i < count; ++i) values[i] *= factor[i];
      for (Word i = 0; i < (addend != nullptr ? count : 0); ++i) values[i] += addend[i];
    } else if (builtin_.c == Operand::vector) {
      const Word period = builtin_.op == Op::conv_partial ? count : x_.outputs;
      addends.resize(period);
      convert(core_, word(addends.data()), Type::f32, call_.c, builtin_.result, period);
      const float* const addend = addends.data();
      for (float* row = values; row != values + count; row += period) {
        for (Word i = 0; i < period; ++i) row[i] += addend[i];
      }
    }
    convert(core_, call_.dst, builtin_.result, word(values), Type::f32, count);
  }

  const Core& core_;
  const Builtin& builtin_;
  const Arguments& call_;
  Convolution x_;
};

// Each bank works on one filter at a time, so a part of a round takes a whole one.
Picoseconds time_of(const Core& core, const Builtin& builtin, const Convolution& x) {
  const Word of_32 = builtin.type == Type::f32 ? 3
                     : is_real(builtin.type)   ? 12
                                               : 32 / size_of(builtin.type);
  const Word products = x.pixels() * x.depth() * round_up(x.outputs, wram_banks);
  return core.costs().vector(0) +
         core.costs().cycles(1 + products * 32 / (int8_products_per_cycle * of_32));
}

void reshape_filter(Core& core, const Builtin& builtin, Arguments& call) {
  if (!has_work(core, builtin, call.n, "the number of filters")) return;
  require(call.n % wram_banks == 0, builtin, "the number of filters", call.n,
          "it must be a multiple of 64");
  for (const Word size : {call.kh, call.kw, call.channels}) {
    require(size > 0, builtin, "a size", size, "it must be positive");
  }
  require_fit(builtin, {call.n, call.kh, call.kw, call.channels});
  const Word size = size_of(builtin.type);
  const Word filter = call.kh * call.kw * call.channels * size;
  const Word bytes = call.n * filter;
  const Word rounds = call.n / wram_banks;
  const Region places{call.dst, filter, wram_banks, rounds * filter, rounds, filter};
  core.announce(builtin, Stream::compute, false,
                {reads("source", call.a, bytes, size), {"destination", places, true}});
  detach(call.a, bytes, call.dst, bytes, 0);
  places.for_each([&](Word place, Word) {
    std::memcpy(as(place), as(std::exchange(call.a, call.a + filter)), filter);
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
  const Region filters = in_banks(
      core, builtin, "filter",
      {call.b, filter_bytes, std::min(x.outputs, wram_banks), bank_stride(core),
       round_up(x.outputs, wram_banks) / wram_banks, round_up(filter_bytes, filter_alignment)});
  const Word result_size = size_of(builtin.result);
  const Word results = x.pixels() * x.outputs;
  const bool is_partial = builtin.op == Op::conv_partial || builtin.op == Op::expand;
  if (call.m != 0 && core.is_checked()) {
    core.probe(builtin, reads("addend", call.m, results * result_size, result_size));
  }
  const Word addends = builtin.c != Operand::vector ? 0 : is_partial ? results : x.outputs;
  core.announce(
      builtin, Stream::compute, false,
      {reads("source", call.a, x.height * x.width * x.channels * size, size),
       {"filter", filters, false, Space::wram},
       reads(is_partial ? "second source" : "bias", call.c, addends * result_size, result_size),
       writes("destination", call.dst, results * result_size, result_size)});
  const Word largest_product = Word{1} << (8 * (size + size_of(builtin.family->filter)) - 2);
  if (is_real(builtin.type) || x.depth() <= (1 << 24) / largest_product) {
    Convolver<float>(core, builtin, call).run(filters);
  } else {
    Convolver<double>(core, builtin, call).run(filters);
  }
  core.record({.busy = time_of(core, builtin, x), .kind = Step::Kind::ordered});
}

}  // namespace presil::mlu
