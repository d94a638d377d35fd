// The builtins of the vector unit.
#include "models/mlu/isa/builtin_table.h"

#include <fmt/core.h>

#include <tuple>

namespace presil::mlu {

void Table::binaries() {
  begin("Two operands", Shape::map);
  const char* const vector = "T* dst, const T* a, const T* b, int n";
  const char* const scalar = "T* dst, const T* a, T b, int n";
  const char* const cycle = "T* dst, const T* a, const T* b, int n, int m";
  struct Binary {
    std::string_view name;
    Op op;
    const Types& types;
    fmt::format_string<const char*> meaning;
    std::string_view scalar_names{};
  };
  for (const Binary& each : std::initializer_list<Binary>{
           {"add", Op::add, numbers, "`a[i] + {}`", "__bang_add_scalar __bang_add_const"},
           {"sub", Op::sub, numbers, "`a[i] - {}`", "__bang_sub_scalar __bang_sub_const"},
           {"mul", Op::mul, numbers, "`a[i] * {}`", "__bang_mul_scalar __bang_mul_const"},
           {"maxequal", Op::max, numbers, "`max(a[i], {})`", "__bang_maxeq_scalar"},
           {"minequal", Op::min, numbers, "`min(a[i], {})`", "__bang_mineq_scalar"},
           {"eq", Op::eq, numbers, "`a[i] == {}`"},
           {"ne", Op::ne, numbers, "`a[i] != {}`"},
           {"lt", Op::lt, numbers, "`a[i] < {}`"},
           {"le", Op::le, numbers, "`a[i] <= {}`"},
           {"gt", Op::gt, numbers, "`a[i] > {}`"},
           {"ge", Op::ge, numbers, "`a[i] >= {}`", "__bang_ge_scalar __bang_ge_const"},
           {"and", Op::logical_and, numbers, "`a[i] and {}`"},
           {"or", Op::logical_or, numbers, "`a[i] or {}`"},
           {"xor", Op::logical_xor, numbers, "`!a[i] != !{}`"},
           {"band", Op::band, any, "`a[i] bitand {}`"},
           {"bor", Op::bor, any, "`a[i] bitor {}`"},
           {"bxor", Op::bxor, any, "`a[i] ^ {}`"},
       }) {
    const auto form = [&](std::string names, const char* signature, const char* b) {
      row(names, signature, each.types, each.op, inferred, fmt::format(each.meaning, +b));
      row(std::move(names), signature, &each.types == &any ? Types{i64, u64} : bytes_and_longs,
          each.op, assumed, "")
          .since = 300;
    };
    form(fmt::format("__bang_{}", each.name), vector, "b[i]");
    form(each.scalar_names.empty() ? fmt::format("__bang_{}_scalar", each.name)
                                   : std::string(each.scalar_names),
         scalar, "b");
    form(fmt::format("__bang_cycle_{}", each.name), cycle, "b[i % m]");
  }
  row("__bang_add_tz", vector, reals, Op::add_tz, inferred, "`a[i] + b[i]`, truncated");
  row("__bang_cycle_add_tz", cycle, reals, Op::add_tz, inferred, "`a[i] + b[i % m]`, truncated");
  row("__bang_div", vector, reals, Op::div, inferred, "`a[i] / b[i]`");
  row("__bang_div", "T* dst, const T* a, const T* b, T* scratch, int n", reals, Op::div, inferred,
      "`a[i] / b[i]`");
  row("__bang_div", scalar, reals, Op::div, inferred, "`a[i] / b`");
  row("__bang_rem", scalar, {f32}, Op::rem, inferred,
      "`fmodf(a[i], b)`; the sign for a negative operand is assumed")
      .since = 300;
  row("__bang_nan_maximum", vector, reals, Op::max, inferred, "the larger; a NaN wins");
  row("__bang_nan_minimum", vector, reals, Op::min, inferred, "the smaller; a NaN wins");
  for (const auto& [suffix, signature] : {std::pair{"", vector}, {"_scalar", scalar}}) {
    const std::string larger = fmt::format("__bang_maximum{}", suffix);
    const std::string smaller = fmt::format("__bang_minimum{}", suffix);
    row(larger, signature, reals, Op::fmax, inferred, "the larger; a NaN loses");
    row(smaller, signature, reals, Op::fmin, inferred, "the smaller; a NaN loses");
    row(larger, signature, whole_numbers, Op::max, inferred, "the larger");
    row(smaller, signature, whole_numbers, Op::min, inferred, "the smaller");
  }
  shape_ = Shape::compare_to_bits;
  for (const auto& [name, op] : {std::pair{"eq", Op::eq},
                                 {"ne", Op::ne},
                                 {"lt", Op::lt},
                                 {"le", Op::le},
                                 {"gt", Op::gt},
                                 {"ge", Op::ge}}) {
    row(fmt::format("__bang_{}_bitindex", name), vector, reals, op, inferred,
        fmt::format("`__bang_{}` into one bit each, the lowest first (assumed)", name));
  }
}

void Table::integers() {
  const auto both_forms = [&](const char* name, Op op, const char* meaning) {
    for (const char* b : {"const T* b", "T b"}) {
      row(name, fmt::format("T* dst, const T* a, {}, int n", b), whole_numbers, op, inferred,
          meaning)
          .since = 300;
      row(name, rows.back().signature, bytes_and_longs, op, assumed, "").since = 300;
    }
  };
  begin("Integers", Shape::map);
  both_forms("__bang_div", Op::div, "`a / b`, toward zero; all ones if b is 0 (assumed)");
  both_forms("__bang_rem", Op::rem, "`a % b`; a if b is 0 (assumed)");
  both_forms("__bang_sll", Op::shift_left, "`a << b`; b counts modulo the width (assumed)");
  both_forms("__bang_srl", Op::shift_right, "`a >> b`, filling with zeros");
  both_forms("__bang_sra", Op::shift_signed, "`a >> b`, filling with the top bit");
}

void Table::unaries() {
  begin("One operand", Shape::map);
  const char* const unary = "T* dst, const T* src, int n";
  const char* const taylor = "T* dst, const T* src, T* scratch, T* scratch1, int n";
  row("__bang_not", unary, numbers, Op::is_zero, inferred, "1 where the element is zero, else 0");
  row("__bang_bnot", unary, any, Op::bnot, inferred, "inverts each bit");
  row("__bang_square", unary, numbers, Op::square, inferred, "`x * x`");
  row("__bang_abs __bang_active_abs", unary, signed_numbers, Op::abs, inferred, "magnitude");
  row("__bang_neg", unary, signed_numbers, Op::neg, inferred, "`-x`");
  row("__bang_relu __bang_active_relu", unary, signed_numbers, Op::relu, inferred, "`max(x, 0)`");
  row("__bang_relun", "T* dst, const T* src, int n, T value", signed_numbers, Op::relun, inferred,
      "`min(max(x, 0), value)`");
  row("__bang_active_sign", unary, reals, Op::sign, inferred, "-1 or 1; 0 at zero (assumed)");
  row("__bang_recip __bang_active_recip __bang_active_reciphp __bang_active_recip_greater_1", unary,
      reals, Op::recip, inferred, "`1 / x`");
  row("__bang_active_exp __bang_active_exphp", unary, reals, Op::exp, inferred, "`exp(x)`");
  row("__bang_active_exp_less_0", unary, reals, Op::exp_up_to_0, inferred, "`exp(min(x, 0))`");
  row("__bang_active_log __bang_active_loghp", unary, reals, Op::log, inferred, "`ln(x)`");
  row("__bang_active_sigmoid __bang_sigmoid", unary, reals, Op::sigmoid, inferred,
      "`1 / (1 + exp(-x))`");
  row("__bang_pow2 __bang_active_pow2", unary, reals, Op::exp2, inferred, "`2^x`");
  row("__bang_log2 __bang_log", unary, reals, Op::log2, inferred,
      "the logarithm to base 2, under both names");
  row("__bang_sqrt __bang_active_sqrt __bang_active_sqrthp", unary, reals, Op::sqrt, inferred,
      "`sqrt(x)`");
  row("__bang_rsqrt __bang_active_rsqrt __bang_active_rsqrthp", unary, reals, Op::rsqrt, inferred,
      "`1 / sqrt(x)`");
  row("__bang_active_tanh", unary, reals, Op::tanh, inferred, "`tanh(x)`");
  row("__bang_active_gelu __bang_active_gelup", unary, reals, Op::gelu, inferred,
      "GELU, in its form with tanh (assumed)");
  row("__bang_floor", unary, reals, Op::floor, inferred, "the integer below");
  row("__bang_ceil", unary, reals, Op::ceil, assumed, "the integer above");
  row("__bang_sin __bang_active_sin", unary, reals, Op::sin, inferred, "`sin(x)`");
  row("__bang_cos __bang_active_cos", unary, reals, Op::cos, inferred, "`cos(x)`");
  row("__bang_taylor3_sin __bang_taylor4_sin", taylor, reals, Op::sin, inferred, "`sin(x)`");
  row("__bang_taylor3_tanh __bang_taylor4_tanh", taylor, reals, Op::tanh, assumed, "`tanh(x)`");
  row("__bang_taylor3_sigmoid __bang_taylor4_sigmoid", taylor, reals, Op::sigmoid, assumed,
      "`1 / (1 + exp(-x))`");
  row("__bang_taylor3_softplus __bang_taylor4_softplus", taylor, reals, Op::softplus, assumed,
      "`ln(1 + exp(x))`");
  row("__bang_taylor3_cos __bang_taylor4_cos", taylor, reals, Op::cos, inferred, "`cos(x)`");
}

void Table::fusions() {
  begin("Fusion", Shape::map);
  const auto form = [&](std::string_view tail, const char* meaning) {
    row("__bang_fusion", fmt::format("mluFusionOpCode_t code, T* dst, const T* a, {}", tail),
        signed_numbers, Op::fusion, inferred, meaning)
        .since = 300;
  };
  form("const T* b, const T* c, int n, int m", "`(a[i] x b[i % m]) y c[i % m]`");
  form("const T* b, T c, int n, int m", "`(a[i] x b[i % m]) y c`");
  form("T b, const T* c, int n, int m", "`(a[i] x b) y c[i % m]`");
  form("T b, T c, int n", "`(a[i] x b) y c`");
}

void Table::reductions() {
  const char* const unary = "T* dst, const T* src, int n";
  begin("Reductions and selection", Shape::extreme);
  row("__bang_max __bang_argmax", unary, numbers, Op::max, inferred,
      "the largest element, then its 32-bit index; the first tie or NaN wins");
  row("__bang_min __bang_argmin", unary, numbers, Op::min, inferred, "the same for the smallest");
  shape_ = Shape::block_sum;
  row("__bang_reduce_sum", unary, reals, Op::add, inferred,
      "the sum of each 128 bytes, in their first element; MLU200 zeroes the others");
  shape_ = Shape::search;
  const auto search = [&](const char* name, Op op, const char* meaning) {
    row(name, "const T* src, int n", numbers, op, inferred, fmt::format("returns {}", meaning))
        .returns = "uint32_t";
    row(name, "uint32_t* dst, const T* src, int n", numbers, op, documented, "stores it instead");
  };
  search("__bang_count", Op::count, "how many elements are not zero");
  search("__bang_findfirst1", Op::first,
         "the index of the first that is not zero; 0xffffffff for none (assumed)");
  search("__bang_findlast1", Op::last, "the same for the last");
  row("__bang_sum", "const T* src, int n", reals, Op::add, inferred, "returns the sum, as a float")
      .returns = "float";
  row("__bang_count_bitindex", "uint32_t* dst, const void* bits, int n", {u32}, Op::count,
      documented, "stores how many of `n` bits are set");
  shape_ = Shape::pack;
  const char* const masked = "T* dst, const T* src, const T* mask, int n";
  row("__bang_collect", masked, numbers, Op::collect, documented,
      "packs the elements whose mask is not zero");
  row("__bang_filter", masked, numbers, Op::collect, inferred, "the same, and returns their number")
      .returns = "uint32_t";
  row("__bang_filter_bitindex __bang_collect_bitindex",
      "T* dst, const T* src, const void* bits, int n", numbers, Op::collect, inferred,
      "the same with a bit for each element")
      .returns = "uint32_t";
  row("__bang_select", masked, numbers, Op::select, inferred,
      "their 32-bit count, 124 zero bytes, then the packed elements");
  row("__bang_select_bitindex", "T* dst, const T* src, const void* bits, int n", numbers,
      Op::select, inferred, "the same with a bit for each element");
  row("__bang_maskmove", masked, numbers, Op::move, inferred,
      "copies the elements whose mask is not zero, each to its own place");
  row("__bang_maskmove_bitindex", "T* dst, const T* src, const void* bits, int n", numbers,
      Op::move, assumed, "the same with a bit for each element");
}

void Table::pools() {
  begin("Pools", Shape::pool);
  const std::string window =
      ", int channels, int height, int width, int kh, int kw, int stride_w, int stride_h";
  const std::string pool = "T* dst, const T* src" + window;
  row("__bang_sumpool", pool, numbers, Op::add, documented, "the sum of each window");
  row("__bang_maxpool", pool, numbers, Op::max, documented, "its largest element");
  row("__bang_minpool", pool, numbers, Op::min, documented, "its smallest element");
  row("__bang_maxpool_index", "unsigned I* dst, const T* src" + window, reals, Op::max_index,
      documented, "`y * kw + x` of its first largest element");
  row("__bang_minpool_index", "unsigned I* dst, const T* src" + window, reals, Op::min_index,
      documented, "the same for the smallest");
  row("__bang_maxpool_value_index", pool + ", int index_offset", reals, Op::max_value_index,
      inferred,
      "the largest elements, and their indices `index_offset` bytes after them; a NaN loses")
      .since = 300;
  row("__bang_avgpool", pool, reals, Op::mean, documented, "the mean of each window");
  for (const auto& [name, types, op] : {std::tuple{"__bang_sumpool", numbers, Op::add},
                                        {"__bang_maxpool", numbers, Op::max},
                                        {"__bang_minpool", numbers, Op::min},
                                        {"__bang_avgpool", reals, Op::mean}}) {
    row(name, pool.substr(0, pool.find(", int stride_w")), types, op, documented,
        "the strides are the window's sides");
  }
  for (const auto& [name, op] : {std::pair{"__bang_maxpool_index", Op::max_index},
                                 {"__bang_minpool_index", Op::min_index}}) {
    row(name, "unsigned I* dst, const T* src" + window.substr(0, window.find(", int stride_w")),
        reals, op, documented, "the same");
  }
  shape_ = Shape::unpool;
  row("__bang_avgpool_bp", pool, reals, Op::mean, inferred,
      "shares each gradient out over its window");
  for (const char* index : {"const I* index", "const unsigned I* index"}) {
    row("__bang_maxpool_bp", fmt::format("T* dst, const T* src, {}{}", index, window), reals,
        Op::add, inferred, "adds each gradient at its index; zero elsewhere (assumed)");
  }
}

void Table::layouts() {
  begin("Layout", Shape::transpose);
  const char* const matrix = "T* dst, const T* src, int height, int width";
  row("__bang_transpose", matrix, any, Op::copy, inferred,
      "`dst[x * height + y] = src[y * width + x]`");
  shape_ = Shape::arrange;
  row("__bang_mirror", matrix, any, Op::mirror, documented, "reverses each row");
  row("__bang_rotate90", matrix, any, Op::rotate90, inferred, "a quarter turn clockwise");
  row("__bang_rotate180", matrix, any, Op::rotate180, documented, "half a turn");
  row("__bang_rotate270", matrix, any, Op::rotate270, inferred, "three quarters");
  const std::string image = "T* dst, const T* src, int channels, int height, int width";
  row("__bang_pad", image + ", int top, int bottom, int left, int right", any, Op::pad, documented,
      "surrounds an image with rows and columns of zeros");
  row("__bang_pad", image + ", int top, int left", any, Op::pad, documented,
      "the same, as many at the bottom and on the right");
}

}  // namespace presil::mlu
