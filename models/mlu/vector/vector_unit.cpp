// Brings every form of an elementwise builtin to the one form that its SIMD loop has.
#include "models/mlu/vector/vector_unit.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>
#include <vector>

namespace presil::mlu {
namespace {

using Word = Arguments::Word;

struct alignas(64) Line {
  std::array<std::uint64_t, line_bytes / 8> words;
};

bool overlap(Word a, std::int64_t a_bytes, Word b, std::int64_t b_bytes) {
  return a < b + b_bytes && b < a + a_bytes;
}

// A source that is read once from start to end is safe if the writes stay behind the reads.
void detach_stream(Word& source, std::int64_t bytes, Word dst, std::int64_t dst_bytes, int slot) {
  if (dst > source || dst + dst_bytes > source + bytes) detach(source, bytes, dst, dst_bytes, slot);
}

struct Geometry {
  std::int64_t n;
  std::int64_t size;   // of a source element
  std::int64_t block;  // elements in a line
  Word dst;
  std::int64_t dst_bytes;
};

// Repeats a pattern until it is a whole number of lines, or as long as the vector.
std::int64_t extend(Word& operand, std::int64_t period, const Geometry& shape, int slot) {
  const std::int64_t length = std::min(std::lcm(period, shape.block), shape.n);
  const std::int64_t bytes = length * shape.size;
  std::byte* const pattern = scratch(slot, bytes);
  std::int64_t done = period * shape.size;
  std::memcpy(pattern, as(operand), done);
  for (; done < bytes; done *= 2)
    std::memcpy(pattern + done, pattern, std::min(done, bytes - done));
  operand = word(pattern);
  return length;
}

// Returns the period after which the loop wraps the operand.
[[gnu::always_inline]] inline std::int64_t prepare(Word& operand, Operand form, std::int64_t period,
                                                   const Geometry& shape, Line& line, int slot) {
  if (form == Operand::scalar) {
    static constexpr std::array<std::uint64_t, 4> ones{0x101010101010101, 0x1000100010001,
                                                       0x100000001, 1};
    line.words.fill(operand * ones[std::countr_zero(static_cast<std::uint64_t>(shape.size))]);
    operand = word(&line);
    return shape.block;
  }
  if (form == Operand::absent) return shape.n;
  if (period >= shape.n) {
    detach_stream(operand, shape.n * shape.size, shape.dst, shape.dst_bytes, slot);
    return shape.n;
  }
  if ((period & (shape.block - 1)) != 0) return extend(operand, period, shape, slot);
  detach(operand, period * shape.size, shape.dst, shape.dst_bytes, slot);
  return period;
}

Loop find_elementwise_loop(const Builtin& builtin, Generation generation) {
  const Op op = builtin.op;
  const bool is_rare = op >= Op::rem && op <= Op::random;
  if (is_real(builtin.type) || is_real(builtin.result)) {
    if (op == Op::convert) return find_convert_loop(builtin, generation);
    return is_rare ? find_math_loop(builtin, generation) : find_map_loop(builtin, generation);
  }
  const std::int64_t size = size_of(builtin.type);
  const bool in_lanes = size == 2 || size == 4 || (size == 1 && op >= Op::band);
  return in_lanes && !is_rare && op != Op::div && op != Op::convert
             ? find_map_loop(builtin, generation)
             : find_integer_loop(builtin);
}

}  // namespace

std::byte* scratch(int slot, std::int64_t bytes) {
  static auto& slots = *new std::array<std::vector<Line>, 4>;
  std::vector<Line>& lines = slots.at(slot);
  lines.resize(std::max<std::size_t>(lines.size(), bytes / line_bytes + 2));
  return reinterpret_cast<std::byte*>(lines.data());
}

std::int64_t count_set(const Builtin& builtin, Word mask, std::int64_t begin, std::int64_t end) {
  if (begin >= end) return 0;
  if (!builtin.bit_mask) {
    const Loop loop =
        find_mask_loop({.shape = Shape::search, .op = Op::count, .type = builtin.type});
    return loop({.a = mask + begin * size_of(builtin.type), .n = end - begin});
  }
  return find_mask_loop({.shape = Shape::search, .type = Type::u32, .bit_mask = true})(
      {.a = mask, .n = end, .m = begin});
}

void detach(Word& source, std::int64_t bytes, Word dst, std::int64_t dst_bytes, int slot) {
  if (overlap(source, bytes, dst, dst_bytes)) [[unlikely]] {
    source = word(std::memcpy(scratch(slot, bytes), as(source), bytes));
  }
}

void run_map(const Builtin& builtin, Loop loop, Arguments& call) {
  const std::int64_t size = size_of(builtin.type);
  const std::int64_t result_size = size_of(builtin.result);
  const auto widest = static_cast<std::uint64_t>(std::max(size, result_size));
  const Geometry shape{call.n, size, line_bytes >> std::countr_zero(widest), call.dst,
                       call.n * result_size};
  const std::int64_t period = builtin.cyclic ? call.m : call.n;
  const bool fills = builtin.shape == Shape::fill;

  Line b_line;
  Line c_line;
  if (!fills) detach_stream(call.a, shape.n * size, shape.dst, shape.dst_bytes, 0);
  call.m = prepare(call.b, fills ? Operand::scalar : builtin.b, period, shape, b_line, 1);
  call.c_period = prepare(call.c, builtin.c, period, shape, c_line, 2);

  const std::int64_t rest = shape.n & (shape.block - 1);
  const std::int64_t whole = shape.n - rest;
  call.n = whole;
  if (whole != 0) loop(call);
  if (rest == 0) return;

  Line last;
  call.n = shape.block;
  call.dst = word(&last);
  call.a += whole * size;
  if (builtin.b == Operand::vector) call.b += whole % call.m * size;
  if (builtin.c == Operand::vector) call.c += whole % call.c_period * size;
  call.m = call.c_period = shape.block;
  loop(call);
  std::memcpy(as(shape.dst) + whole * result_size, &last, rest * result_size);
}

Loop find_loop(const Builtin& builtin, Generation generation) {
  switch (builtin.shape) {
    case Shape::map:
    case Shape::fill:
    case Shape::atomic:
      return find_elementwise_loop(builtin, generation);
    case Shape::extreme:
    case Shape::block_sum:
      return find_reduce_loop(builtin, generation);
    case Shape::pool:
    case Shape::unpool:
      return find_pool_loop(builtin, generation);
    case Shape::lookup:
      return find_integer_loop(builtin);
    case Shape::search:
      if (builtin.op == Op::add) return find_reduce_loop(builtin, generation);
      [[fallthrough]];
    case Shape::compare_to_bits:
    case Shape::pack:
      return find_mask_loop(builtin);
    case Shape::arrange:
    case Shape::indexed:
    case Shape::transpose:
    case Shape::copy:
      return find_layout_loop(builtin);
    default:
      return nullptr;
  }
}

}  // namespace presil::mlu
