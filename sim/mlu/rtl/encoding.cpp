#include "sim/mlu/rtl/encoding.h"

#include <algorithm>

#include "models/mlu/vector/vector_unit.h"

namespace presil::rtl {
namespace {

using mlu::Op;
using mlu::Shape;
using mlu::Type;

// In the order of op_e.
constexpr std::array elementwise{
    Op::set,         Op::band,    Op::bor,  Op::bxor, Op::bnot,        Op::add,
    Op::sub,         Op::mul,     Op::max,  Op::min,  Op::eq,          Op::ne,
    Op::lt,          Op::le,      Op::gt,   Op::ge,   Op::logical_and, Op::logical_or,
    Op::logical_xor, Op::is_zero, Op::sign, Op::abs,  Op::convert};
constexpr std::array pools{Op::add, Op::max, Op::min};
constexpr auto code_names = std::to_array<std::string_view>(
    {"fill", "band", "bor",  "bxor", "bnot",    "add",      "sub",      "mul",     "max",
     "min",  "eq",   "ne",   "lt",   "le",      "gt",       "ge",       "and",     "or",
     "xor",  "not",  "sign", "abs",  "convert", "sum-pool", "max-pool", "min-pool"});
static_assert(code_names.size() == elementwise.size() + pools.size());

bool is_float_or_half(Type type) { return type == Type::f32 || type == Type::f16; }

bool has_types_of(const mlu::Builtin& builtin) {
  const auto is_signed = [](Type t) { return t == Type::i32 || t == Type::i16 || t == Type::i8; };
  if (size_of(builtin.type) > 4) return false;
  if (is_bitwise(builtin)) return true;
  if (builtin.op != Op::convert)
    return is_float_or_half(builtin.type) && builtin.result == builtin.type;
  if (is_signed(builtin.type)) return is_float_or_half(builtin.result);
  return is_float_or_half(builtin.type) &&
         (is_float_or_half(builtin.result) || is_signed(builtin.result));
}

Small code_of(Type type) {
  if (is_float_or_half(type)) return type == Type::f32 ? 0 : 1;
  return size_of(type) == 4 ? 2 : size_of(type) == 2 ? 3 : 4;
}

std::optional<Small> code_of(const mlu::Builtin& builtin) {
  if (!has_types_of(builtin)) return {};
  if (builtin.shape == Shape::pool) {
    const auto* found = std::ranges::find(pools, builtin.op);
    if (found != pools.end()) return elementwise.size() + (found - pools.begin());
  } else if (builtin.shape == Shape::map || builtin.shape == Shape::fill) {
    const auto* found =
        std::ranges::find(elementwise, builtin.op == Op::add_tz ? Op::add : builtin.op);
    if (found != elementwise.end()) return found - elementwise.begin();
  }
  return {};
}

Small rounding_of(const mlu::Builtin& builtin, mlu::Generation generation) {
  using enum mlu::Rounding;
  const mlu::Rounding usual = generation == mlu::Generation::mlu200 ? rd : rn;
  const bool named = builtin.op == Op::convert && builtin.rounding != native;
  return static_cast<Small>(builtin.op == Op::add_tz ? tz : named ? builtin.rounding : usual);
}

bool encode_pool(const mlu::Arguments& call, std::int64_t size, Encoded& encoded) {
  const std::int64_t pixel = call.channels * size;
  const std::int64_t rows = pooled_height(call);
  const std::int64_t columns = pooled_width(call);
  if (call.height * call.width * pixel >= word_limit) return false;
  Instruction& i = encoded.instruction;
  i.op_count_i = i.op_period_i = call.channels;
  i.op_height_i = call.height;
  i.op_width_i = call.width;
  i.op_kh_i = call.kh;
  i.op_kw_i = call.kw;
  i.op_stride_h_i = std::min(call.stride_h, call.height);
  i.op_stride_w_i = std::min(call.stride_w, call.width);
  const std::int64_t last = ((rows - 1) * call.stride_h + call.kh - 1) * call.width +
                            (columns - 1) * call.stride_w + call.kw;
  encoded.a = {call.a, last * pixel};
  encoded.dst = {call.dst, rows * columns * pixel};
  encoded.elements = rows * columns * call.kh * call.kw * call.channels;
  return !encoded.a.overlaps(encoded.dst) || call.dst <= call.a;
}

bool encode_map(const mlu::Builtin& builtin, const mlu::Arguments& call, Encoded& encoded) {
  const std::int64_t size = size_of(builtin.type);
  const std::int64_t period = builtin.cyclic ? std::min(call.m, call.n) : call.n;
  Instruction& i = encoded.instruction;
  i.op_count_i = encoded.elements = call.n;
  i.op_period_i = period;
  i.op_position_i = call.position;
  i.op_reads_b_i = builtin.b == mlu::Operand::vector ? 1 : 0;
  i.op_b_i = call.b;
  const Extent dst = encoded.dst = {call.dst, call.n * size_of(builtin.result)};
  if (builtin.shape != Shape::fill) encoded.a = {call.a, call.n * size};
  if (i.op_reads_b_i != 0) encoded.b = {call.b, period * size};
  const auto stays_ahead = [&](const Extent& source) {
    return !source.overlaps(dst) ||
           (dst.begin <= source.begin && dst.begin + dst.bytes <= source.begin + source.bytes);
  };
  return call.n < word_limit && stays_ahead(encoded.a) &&
         (period == call.n ? stays_ahead(encoded.b) : !encoded.b.overlaps(dst));
}

}  // namespace

bool is_bitwise(const mlu::Builtin& builtin) {
  return builtin.op >= Op::band && builtin.op <= Op::set;
}

std::string_view name_of_code(const mlu::Builtin& builtin) {
  return code_names.at(code_of(builtin).value());
}

std::optional<Encoded> encode(const mlu::Builtin& builtin, const mlu::Arguments& call,
                              mlu::Generation generation) {
  const std::optional<Small> code = code_of(builtin);
  if (!code) return {};
  Encoded encoded{{.op_code_i = *code,
                   .op_from_i = code_of(builtin.type),
                   .op_to_i = code_of(builtin.result),
                   .op_rounding_i = rounding_of(builtin, generation)}};
  const bool fits = builtin.shape == Shape::pool ? encode_pool(call, size_of(builtin.type), encoded)
                                                 : encode_map(builtin, call, encoded);
  return fits ? std::optional(encoded) : std::nullopt;
}

}  // namespace presil::rtl
