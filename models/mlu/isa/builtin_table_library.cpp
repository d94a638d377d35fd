// The device library, whose functions each have a vector form and a scalar one.
#include <fmt/core.h>

#include <tuple>

#include "models/mlu/isa/builtin_table.h"

namespace presil::mlu {
namespace {

struct Function {
  const char* name;
  Op op;
  const char* scalar;  // of a and b
};

constexpr const char* unary = "int n, T* dst, const T* a";
constexpr const char* binary = "int n, T* dst, const T* a, const T* b";
constexpr const char* with_scalar = "int n, T* dst, const T* a, T b";

// For the manual.
std::string listed(std::span<const Function> functions) {
  std::string names;
  for (const Function& each : functions) {
    names += fmt::format("{}`{}`", names.empty() ? "OP is " : ", ", each.name);
  }
  return names;
}

}  // namespace

void Table::library_functions() {
  begin("The device library", Shape::map);
  constexpr std::array<Function, 28> functions{
      {{"abs", Op::abs, "fabsf(a)"},
       {"negate", Op::neg, "-a"},
       {"sign", Op::sign, "a > 0 ? 1.0f : a < 0 ? -1.0f : fabsf(a)"},
       {"floor", Op::floor, "floorf(a)"},
       {"ceil", Op::ceil, "ceilf(a)"},
       {"trunc", Op::trunc, "truncf(a)"},
       {"round", Op::round, "roundf(a)"},
       {"sqrt", Op::sqrt, "sqrtf(a)"},
       {"accurate_sqrt", Op::sqrt, "sqrtf(a)"},
       {"rsqrt", Op::rsqrt, "1 / sqrtf(a)"},
       {"exp", Op::exp, "expf(a)"},
       {"exp2", Op::exp2, "exp2f(a)"},
       {"expm1", Op::expm1, "expm1f(a)"},
       {"log", Op::log, "logf(a)"},
       {"log2", Op::log2, "log2f(a)"},
       {"log10", Op::log10, "log10f(a)"},
       {"log1p", Op::log1p, "log1pf(a)"},
       {"sin", Op::sin, "sinf(a)"},
       {"cos", Op::cos, "cosf(a)"},
       {"tan", Op::tan, "tanf(a)"},
       {"asin", Op::asin, "asinf(a)"},
       {"acos", Op::acos, "acosf(a)"},
       {"atan", Op::atan, "atanf(a)"},
       {"sinh", Op::sinh, "sinhf(a)"},
       {"cosh", Op::cosh, "coshf(a)"},
       {"tanh", Op::tanh, "tanhf(a)"},
       {"erf", Op::erf, "erff(a)"},
       {"sigmoid", Op::sigmoid, "1 / (1 + expf(-(float)a))"}}};
  row("__cn_vector_OP_T", unary, {}, {}, inferred, listed(functions) + ", of real types");
  for (const auto& [name, op, body] : functions) {
    row(fmt::format("__cn_vector_{}_T", name), unary, reals, op, inferred, "");
    scalar(fmt::format("__cn_scalar_{}_T", name), "T a", reals, "T", body, "");
  }
  row("__cn_vector_rcp_T_rn", unary, reals, Op::recip, inferred, "`1 / a[i]`").since = 300;
  scalar("__cn_scalar_rcp_T_rn", "T a", reals, "T", "1 / a", "");
  constexpr std::array<Function, 3> of_integers{{{"abs", Op::abs, "a < 0 ? -(uint64_t)a : a"},
                                                 {"negate", Op::neg, "-(uint64_t)a"},
                                                 {"not", Op::bnot, "~a"}}};
  row("__cn_vector_OP_T", unary, {}, {}, inferred, listed(of_integers) + ", of integers").since =
      300;
  for (const auto& [name, op, body] : of_integers) {
    const Types& types = op == Op::bnot ? all_integers : Types{i32, i16, i8, i64};
    row(fmt::format("__cn_vector_{}_T", name), unary, types, op, inferred, "").since = 300;
    scalar(fmt::format("__cn_scalar_{}_T", name), "T a", types, "T", body, "");
  }
}

void Table::library_arithmetic() {
  const auto add = [&](std::span<const Function> functions, const Types& types, const char* suffix,
                       const char* remark) {
    row(fmt::format("__cn_vector_OP_T{}", suffix), binary, {}, {}, inferred,
        listed(functions) + remark)
        .since = 300;
    for (const auto& [name, op, body] : functions) {
      row(fmt::format("__cn_vector_{}_T{}", name, suffix), binary, types, op, inferred, "").since =
          300;
      row(fmt::format("__cn_vector_{}_scalar_T{}", name, suffix), with_scalar, types, op, inferred,
          "")
          .since = 300;
      scalar(fmt::format("__cn_scalar_{}_T{}", name, suffix), "T a, T b", types, "T", body, "");
    }
  };
  constexpr std::array<Function, 4> rounded{{{"add", Op::add, "a + b"},
                                             {"sub", Op::sub, "a - b"},
                                             {"mul", Op::mul, "a * b"},
                                             {"div", Op::div, "a / b"}}};
  add(rounded, reals, "_rn", ", of real types");
  constexpr std::array<Function, 5> of_reals{{{"max", Op::fmax, "fmaxf(a, b)"},
                                              {"min", Op::fmin, "fminf(a, b)"},
                                              {"mod", Op::rem, "fmodf(a, b)"},
                                              {"pow", Op::pow, "powf(a, b)"},
                                              {"hypot", Op::hypot, "hypotf(a, b)"}}};
  add(of_reals, reals, "", ", of real types, as in C");
  constexpr std::array<Function, 13> of_integers{
      {{"add", Op::add, "(uint64_t)a + b"},
       {"sub", Op::sub, "(uint64_t)a - b"},
       {"mul", Op::mul, "(uint64_t)a * b"},
       {"div", Op::div, "presil_mlu_quotient(a, b)"},
       {"mod", Op::rem, "a - (uint64_t)presil_mlu_quotient(a, b) * b"},
       {"max", Op::max, "a > b ? a : b"},
       {"min", Op::min, "a < b ? a : b"},
       {"and", Op::band, "a & b"},
       {"or", Op::bor, "a | b"},
       {"xor", Op::bxor, "a ^ b"},
       {"shift_left", Op::shift_left, "(uint64_t)a << (b & (8 * sizeof a - 1))"},
       {"shift_right_logical", Op::shift_right,
        "presil_mlu_unsigned<decltype(a)>(a) >> (b & (8 * sizeof a - 1))"},
       {"shift_right_arithmetic", Op::shift_signed,
        "presil_mlu_signed<decltype(a)>(a) >> (b & (8 * sizeof a - 1))"}}};
  add(of_integers, all_integers, "", ", of integers");
  row("__cn_vector_OP_scalar_T __cn_vector_OP_scalar_T_rn", with_scalar, {}, {}, inferred,
      "each of those with a scalar")
      .since = 300;
  for (const auto& [name, op, meaning] :
       {std::tuple{"sub", Op::sub_from, "`b - a[i]`"}, {"div", Op::div_into, "`b / a[i]`"}}) {
    row(fmt::format("__cn_scalar_{}_vector_T_rn", name), "int n, T* dst, T b, const T* a", reals,
        op, inferred, meaning)
        .since = 300;
  }
}

void Table::library_casts() {
  const char* const signature = "int n, R* dst, const T* src";
  row("__cn_vector_cast_X_to_Y __cn_vector_cast_X_to_Y_R", signature, {}, {}, inferred,
      "converts between two suffixes; between integers it only widens");
  const auto cast = [&](Type from, Type to) {
    const auto names = [&](const char* form) {
      const std::string name =
          fmt::format("__cn_{}_cast_{}_to_{}", form, suffix_of(from), suffix_of(to));
      return size_of(from) < size_of(to) && (is_real(to) || !is_real(from))
                 ? name
                 : fmt::format("{0} {0}_R", name);
    };
    row(names("vector"), signature, {from}, Op::convert, inferred, "").result = {to};
    const std::string result(name_of(to));
    scalar(
        names("scalar"), "T a", {from}, result,
        is_real(from) || is_real(to) ? fmt::format("presil_mlu_convert<{}>(a, MODE)", result) : "a",
        "")
        .result = {to};
  };
  for (const Type real : reals) {
    for (const Type other : {f32, f16, bf16, i32, i16, i8, u8}) {
      if (other != real) cast(real, other);
      if (!is_real(other)) cast(other, real);
    }
  }
  cast(f32, u32);
  cast(u32, f32);
  for (const Type from : {i16, i8, u8}) cast(from, i32);
  for (const Type from : {i32, u8}) cast(from, i64);
  cast(u32, u64);
}

void Table::library_scalars() {
  scalar("__cn_scalar_OP_T", "T a[, T b]", {}, "", "", "each vector function and cast, of scalars");
  for (const char* name : {"isnan", "isinf", "isfinite"}) {
    scalar(fmt::format("__cn_scalar_{}_T", name), "T a", reals, "int",
           fmt::format("__builtin_{}((float)a) != 0", name), "as in C");
  }
  scalar("__cn_scalar_scalbn_T", "T a, int b", {f32}, "T", "scalbnf(a, b)", "as in C");
  scalar("__cn_scalar_mulh_T", "T a, T b", {u32}, "T", "(uint64_t)a * b >> 32",
         "the upper half of the product");
  scalar("__cn_scalar_atomic_OP_T", "T* target, T b[, T c]", {}, "", "",
         "each [atomic](#atomics) on one element; returns the old value")
      .evidence = documented;
  for (const std::string_view name :
       {"add", "max", "min", "exch", "and", "or", "xor", "inc", "dec", "cas"}) {
    const bool any_number = name == "add" || name == "max" || name == "min" || name == "exch";
    scalar(fmt::format("__cn_scalar_atomic_{}_T", name),
           name == "cas" ? "T* target, T b, T c" : "T* target, T b",
           any_number ? numbers : whole_numbers, "T",
           fmt::format("({{ auto old = b; __bang_atomic_{}(&old, target, b{}); old; }})", name,
                       name == "cas" ? ", c" : ""),
           "");
  }
}

}  // namespace presil::mlu
