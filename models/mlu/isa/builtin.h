// BANG C's builtins. builtin_table.cpp lists them; their declarations, execution, cost and manual
// page all follow from that list.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/mlu/isa/kernel_abi.h"

namespace presil::mlu {

enum class Type : std::uint8_t { f32, f16, bf16, i32, u32, i16, u16, i8, u8, plain_char, i64, u64 };
std::string_view name_of(Type type);
std::string_view suffix_of(Type type);  // as in the device library's names: f32, s8
constexpr bool is_real(Type type) { return type <= Type::bf16; }
constexpr std::int64_t size_of(Type type) {
  if (type >= Type::i64) return 8;
  if (type == Type::f32 || type == Type::i32 || type == Type::u32) return 4;
  return is_real(type) || type == Type::i16 || type == Type::u16 ? 2 : 1;
}

// `native` is rd on MLU200 and rn later.
enum class Rounding : std::uint8_t { tz, oz, up, dn, rd, rn, native };

// How a builtin walks over its operands.
enum class Shape : std::uint8_t {
  map,
  fill,
  extreme,
  block_sum,
  search,
  pack,
  pool,
  unpool,
  transpose,
  arrange,
  lookup,
  compare_to_bits,
  tensor,
  copy,
  indexed,
  atomic,
  sync,
  barrier,
  declaration,
  scalar,
};

// What it does on the way.
// clang-format off
enum class Op : std::uint8_t {
  // Element functions of any number type,
  add, sub, mul, max, min, eq, ne, lt, le, gt, ge, logical_and, logical_or, logical_xor, is_zero, square, relu,
  relun, abs,
  // of real types,
  add_tz, sign, floor, ceil, fmax, fmin, div, hypot, recip, sqrt, rsqrt, exp, exp_up_to_0, exp2,
  log, log2, sigmoid, tanh, gelu, sin, cos,
  // of bit patterns,
  band, bor, bxor, bnot, set,
  // and of integers alone, which also have div.
  rem, shift_left, shift_right, shift_signed, increment, decrement, swap_if,
  // The maths library's, of real types. Those have rem too, and integers have neg.
  neg, trunc, round, sub_from, div_into, softplus, tan, asin, acos, atan, sinh, cosh, erf, expm1,
  log1p, log10, pow,
  sequence, random,
  fusion, convert, max_index, min_index, max_value_index, mean, count, first, last, collect, select,
  rotate90, rotate180, rotate270, mirror, pad, gather, scatter, repeat,
  matmul, conv, conv_partial, mlp, expand, reshape_filter,
  set_sram, set_gdram, copy, copy_async, move,
  all_streams, some_streams, io_stream, move_stream, compute_stream, nothing,
  cluster, job, job_compute, job_memory, cluster_compute,
  declare_part, forget_parts,
};
// clang-format on

constexpr bool is_nonlinear(Op op) {
  return (op >= Op::div && op <= Op::cos) || (op >= Op::div_into && op <= Op::pow) || op == Op::rem;
}

// (a x b) y c, where M, A and S stand for multiply, add and subtract.
inline constexpr std::array<std::string_view, 8> fusion_names{"FMA", "FMS", "FAM", "FSM",
                                                              "FAA", "FAS", "FSA", "FSS"};

// A copy's direction is from * direction_base + to, both being a Space up to ldram.
inline constexpr std::int64_t direction_base = 5;
constexpr std::int64_t direction_of(Space from, Space to) {
  return static_cast<std::int64_t>(from) * direction_base + static_cast<std::int64_t>(to);
}

// The arguments of a call, by the names that the table gives them; the others keep these values.
// A scalar operand holds its bits. The strides and segment counts are those of a 3-D copy.
struct Arguments {
  using Word = std::int64_t;
  Word dst = 0, a = 0, b = 0, c = 0;
  Word n = 0;
  Word m = 0;  // b repeats after this many elements
  Word c_period = 0;
  Word position = 0, code = 0, direction = 0, cluster = 0;
  Word dst_stride = 0, src_stride = 0, segnum = 0;
  Word dst_segnum = 0, dst_stride1 = 0, dst_segnum1 = 0, src_stride1 = 0, src_segnum1 = 0;
  Word channels = 0, height = 0, width = 0, kh = 0, kw = 0, stride_w = 0, stride_h = 0;
  Word unused = 0;
  Word result = 0;  // what the builtin returns
};

template <typename T = std::byte>
T* as(Arguments::Word address) {
  return reinterpret_cast<T*>(address);
}
inline Arguments::Word word(const void* address) {
  return reinterpret_cast<Arguments::Word>(address);
}

enum class Evidence : std::uint8_t { documented, inferred, assumed };

// One row of the table. It stands for each of its names with each of its types and, if a name ends
// in _R, with each rounding. _T in a name is the type's suffix. The manual leaves out a row with no
// meaning, and lists one with no types, which sums up such rows.
struct Family {
  std::string_view section;
  std::string names;      // separated by spaces
  std::string signature;  // T is the operand type, R the result type and I an index as wide as T
  std::vector<Type> types;
  Shape shape;
  Op op;
  Evidence evidence;
  std::string meaning;
  std::vector<Type> result{};  // R, if that is not T
  std::string returns = "void";
  int since = 0;         // the least __BANG_ARCH__ that has it; see also Builtin::since
  bool in_lines = true;  // MLU200 takes its NRAM operands in whole, aligned lines
  Type filter{};         // of a tensor builtin
  std::string body{};    // of a scalar builtin, which runs inline; it may use SELF and MODE
};
const std::vector<Family>& families();

struct Parameter {
  std::string type;
  std::string name;
  Arguments::Word Arguments::* field;
  bool scalar_operand;  // of type T, by value
};
std::vector<Parameter> parameters_of(const Family& family);

enum class Operand : std::uint8_t { absent, vector, scalar };

// One overload.
struct Builtin {
  std::string name;
  const Family* family;
  Shape shape;
  Op op;
  Type type;
  Type result;
  Rounding rounding;
  Operand b;
  Operand c;
  bool has_dst;
  bool cyclic;
  bool three_d;
  bool is_async;
  bool bit_mask;  // its mask has a bit for each element, the lowest first
  int since;      // the least __BANG_ARCH__ that has it, in this type and rounding
  std::span<Arguments::Word Arguments::* const> fields;  // in the order of the call
};
const std::vector<Builtin>& builtins();

// Changes with abi_revision and with the table, whose indices compiled code holds.
std::uint64_t abi_fingerprint();

}  // namespace presil::mlu
