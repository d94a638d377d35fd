#include "models/mlu/matrix/convolve.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "models/base/matrix/byte_product.h"
#include "models/mlu/isa/convolution.h"
#include "models/mlu/matrix/multiply.h"
#include "models/mlu/vector/vector_unit.h"

namespace presil::mlu {
namespace {

using Word = Arguments::Word;

constexpr Word tile_bytes = 1 << 19;

// Never destroyed, since a static destructor may launch. A line may be read past the end.
template <typename T, int slot>
T* scratch(Word count) {
  static auto& elements = *new std::vector<T>;
  elements.resize(std::max<std::size_t>(elements.size(), count + line_bytes));
  return elements.data();
}

[[gnu::target_clones("avx2", "default")]] void store_as_floats(const matrix::Sums& block,
                                                               float* results, std::size_t pitch) {
  for (std::size_t row = 0; row < block.rows; ++row) {
    std::copy_n(block.values + row * block.pitch, block.filters,
                results + (block.first_row + row) * pitch + block.first_filter);
  }
}

class Convolver {
 public:
  Convolver(Generation generation, const Builtin& builtin, const Arguments& call,
            const Region& filters)
      : generation_(generation),
        builtin_(builtin),
        call_(call),
        x_(builtin, call),
        filters_(filters) {}

  // Sums of integers are exact: in 32 bits, in float where they stay below 2^24, and else in
  // double.
  void run() const {
    const Type filter = builtin_.family->filter;
    const Word largest_product = Word{1} << (8 * (size_of(builtin_.type) + size_of(filter)) - 2);
    float* const sums = scratch<float, 0>(results());
    Word position = call_.position;
    if (builtin_.type == Type::i8 && std::cmp_less_equal(x_.depth(), matrix::max_depth)) {
      sum_bytes(sums);
    } else if (is_real(builtin_.type) || x_.depth() <= (1 << 24) / largest_product) {
      sum(sums);
    } else {
      double* const exact = scratch<double, 0>(results());
      sum(exact);
      const double scale = std::ldexp(1.0, static_cast<int>(std::exchange(position, 0)));
      std::transform(exact, exact + results(), sums,
                     [=](double x) { return static_cast<float>(x * scale); });
    }
    if (position != 0) {
      apply(Op::mul, sums, Operand::scalar,
            std::bit_cast<std::uint32_t>(std::ldexp(1.0F, static_cast<int>(position))), 0);
    }
    store(sums);
  }

 private:
  [[nodiscard]] Word results() const { return x_.pixels() * x_.outputs; }
  [[nodiscard]] Word filter_bytes() const { return x_.depth() * size_of(builtin_.family->filter); }

  // Calls visit(address, first filter, how many) for each segment.
  template <typename Visit>
  void for_each_group(Visit visit) const {
    const Word group = filters_.bytes / filter_bytes();
    Word first = 0;
    filters_.for_each([&](Word begin, Word) {
      if (first < x_.outputs) visit(begin, first, std::min(group, x_.outputs - first));
      first += group;
    });
  }

  // Calls multiply(first pixel, windows, how many) with each window laid out as a row.
  template <typename T, typename Multiply>
  void for_windows(const T* input, Multiply multiply) const {
    if (x_.kh * x_.kw * x_.stride_h * x_.stride_w == 1) return multiply(0, input, x_.pixels());
    const Word run = x_.kw * x_.channels;
    const Word at_once = std::max<Word>(1, tile_bytes / Word{sizeof(T)} / x_.depth());
    for (Word first = 0; first < x_.pixels(); first += at_once) {
      const Word count = std::min(at_once, x_.pixels() - first);
      T* const windows = scratch<T, 3>(count * x_.depth());
      for (Word i = 0; i < count; ++i) {
        const T* const corner = input + x_.input_of(first + i, 0);
        for (Word y = 0; y < x_.kh; ++y) {
          std::copy_n(corner + y * x_.width * x_.channels, run, windows + (i * x_.kh + y) * run);
        }
      }
      multiply(first, windows, count);
    }
  }

  void sum_bytes(float* sums) const {
    static auto& packed_filters = *new matrix::Scratch;
    auto* const filters = scratch<const std::int8_t*, 0>(x_.outputs);
    for_each_group([&](Word begin, Word first, Word count) {
      for (Word i = 0; i < count; ++i) filters[first + i] = as<std::int8_t>(begin + i * x_.depth());
    });
    const Word inputs = x_.height * x_.width * x_.channels;
    auto* const raised = scratch<std::uint8_t, 1>(inputs);
    std::transform(as<std::int8_t>(call_.a), as<std::int8_t>(call_.a) + inputs, raised,
                   [](std::int8_t input) { return input + matrix::input_offset; });
    const auto depth = static_cast<std::size_t>(x_.depth());
    const auto outputs = static_cast<std::size_t>(x_.outputs);
    for_windows(raised, [&](Word first, const std::uint8_t* rows, Word count) {
      float* const results = sums + first * x_.outputs;
      matrix::multiply(
          {rows, std::size_t(count), depth, {filters, outputs}, matrix::chunk_elements, depth},
          packed_filters, [results, outputs](const matrix::Sums& block) {
            store_as_floats(block, results, outputs);
          });
    });
  }

  template <typename Sum>
  void sum(Sum* sums) const {
    constexpr bool in_double = std::is_same_v<Sum, double>;
    const Word inputs = x_.height * x_.width * x_.channels;
    const Sum* input = as<Sum>(call_.a);
    if (builtin_.type != Type::f32)
      input = widen(scratch<Sum, 1>(inputs), call_.a, builtin_.type, inputs);
    std::fill_n(sums, results(), 0);
    if (builtin_.type == Type::f32 && inputs == x_.depth()) {
      // One window reads each filter once, so they stay where they are.
      return for_each_group([&](Word begin, Word first, Word count) {
        multiply({sums + first, input, as(begin), 1, count, x_.depth(), false});
      });
    }
    Sum* const weights = scratch<Sum, 2>(x_.outputs * x_.depth());
    for_each_group([&](Word begin, Word first, Word count) {
      widen(weights + first * x_.depth(), begin, builtin_.family->filter, count * x_.depth());
    });
    for_windows(input, [&](Word first, const Sum* rows, Word count) {
      multiply(
          {sums + first * x_.outputs, rows, weights, count, x_.outputs, x_.depth(), in_double});
    });
  }

  float* widen(float* to, Word from, Type type, Word count) const {
    convert(word(to), Type::f32, from, type, count);
    return to;
  }
  static double* widen(double* to, Word from, Type type, Word count) {
    type == Type::i8 ? std::copy_n(as<std::int8_t>(from), count, to)
                     : std::copy_n(as<std::int16_t>(from), count, to);
    return to;
  }

  void convert(Word to, Type to_type, Word from, Type from_type, Word count) const {
    if (to_type == from_type) return void(std::memmove(as(to), as(from), count * size_of(to_type)));
    const Builtin builtin{.shape = Shape::map,
                          .op = Op::convert,
                          .type = from_type,
                          .result = to_type,
                          .rounding = Rounding::native};
    Arguments call{.dst = to, .a = from, .n = count};
    run_map(builtin, find_loop(builtin, generation_), call);
  }

  // One IEEE step on every sum.
  void apply(Op op, float* sums, Operand form, Word b, Word period) const {
    const Builtin builtin{.shape = Shape::map,
                          .op = op,
                          .type = Type::f32,
                          .result = Type::f32,
                          .b = form,
                          .cyclic = form == Operand::vector};
    Arguments call{.dst = word(sums), .a = word(sums), .b = b, .n = results(), .m = period};
    run_map(builtin, find_loop(builtin, Generation::mlu300), call);
  }

  // The addend is added in float, and that is rounded to the result's type.
  void store(float* sums) const {
    if (builtin_.op == Op::expand) {
      apply(Op::mul, sums, Operand::vector, call_.c, results());
      if (call_.m != 0) apply(Op::add, sums, Operand::vector, call_.m, results());
    } else if (builtin_.c == Operand::vector) {
      const Word period = builtin_.op == Op::conv_partial ? results() : x_.outputs;
      const float* const addend =
          widen(scratch<float, 1>(period), call_.c, builtin_.result, period);
      apply(Op::add, sums, Operand::vector, word(addend), period);
    }
    convert(call_.dst, builtin_.result, word(sums), Type::f32, results());
  }

  Generation generation_;
  const Builtin& builtin_;
  const Arguments& call_;
  Convolution x_;
  const Region& filters_;
};

}  // namespace

void convolve(Generation generation, const Builtin& builtin, const Arguments& call,
              const Region& filters) {
  Convolver(generation, builtin, call, filters).run();
}

}  // namespace presil::mlu
