// Conversions of vectors and of scalars.
#include <fmt/core.h>

#include <tuple>

#include "models/mlu/isa/builtin_table.h"

namespace presil::mlu {
namespace {

struct Spelling {
  std::string_view word;
  Type type;
  bool scaled;  // a vector's conversion takes a position
};

constexpr std::array<Spelling, 3> real_words{
    {{"float", Type::f32}, {"half", Type::f16}, {"bfloat16", Type::bf16}}};

constexpr std::array<Spelling, 9> integer_words{{{"int32", Type::i32, true},
                                                 {"int", Type::i32, true},
                                                 {"int16", Type::i16, true},
                                                 {"fix16", Type::i16, true},
                                                 {"short", Type::i16},
                                                 {"int8", Type::i8, true},
                                                 {"fix8", Type::i8, true},
                                                 {"char", Type::i8},
                                                 {"uchar", Type::u8}}};

// Calls visit(from, to) for each pair with a real type on one side or both.
template <typename Visit>
void for_each_pair(Visit visit) {
  const auto both_ways = [&](const Spelling& real, const Spelling& integer) {
    visit(real, integer);
    visit(integer, real);
  };
  for (const Spelling& real : real_words) {
    for (const Spelling& other : real_words) {
      if (other.type != real.type) visit(real, other);
    }
    for (const Spelling& integer : integer_words) both_ways(real, integer);
  }
  both_ways(real_words[0], {"uint32", Type::u32, true});
}

bool is_exact(Type from, Type to) { return size_of(from) < size_of(to); }

}  // namespace

void Table::conversions() {
  begin("Conversions", Shape::map);
  const std::string plain = "R* dst, const T* src, int n";
  row("__bang_X2Y __bang_X2Y_R", plain + "[, int position]", {}, {}, inferred,
      "[converts from X to Y](#conversions-and-rounding)");
  for_each_pair([&](const Spelling& from, const Spelling& to) {
    const std::string name = fmt::format("__bang_{}2{}", from.word, to.word);
    row(is_exact(from.type, to.type) && is_real(to.type) ? name : fmt::format("{0} {0}_R", name),
        plain + (from.scaled || to.scaled ? ", int position" : ""), {from.type}, Op::convert,
        inferred, "")
        .result = {to.type};
  });
  row("__bang_half2uchar_dn", "signed char* dst, const T* src, int n", {f16}, Op::convert, inferred,
      "the same, into bytes from 0 to 255")
      .result = {u8};
  row("__bang_half2uchar_dn", "R* dst, const T* src, T* scratch, int n", {f16}, Op::convert,
      documented, "the same")
      .result = {u8};
}

void Table::integer_conversions() {
  for (const auto& [name, from, to] :
       {std::tuple{"__bang_int322uchar", i32, u8}, {"__bang_uchar2int32", u8, i32}}) {
    row(name, "R* dst, const T* src, int n, int position", {from}, Op::convert, inferred,
        "saturates (assumed); the position must be 0")
        .result = {to};
  }
  for (const Type from : {i32, i16, i8}) {
    for (const Type to : {i32, i16, i8}) {
      if (from == to) continue;
      Family& family =
          row(fmt::format("__bang_int{}2int{}", 8 * size_of(from), 8 * size_of(to)),
              "R* dst, const T* src, int n, int position, int position1", {from}, Op::convert,
              from == i32 || (from == i8 && to == i32) ? inferred : assumed,
              "saturates (assumed); both positions must be 0");
      family.result = {to};
      family.since = 300;
    }
  }
}

void Table::scalar_conversions() {
  scalar("__X2Y __X2Y_R", "X a", {}, "", "", "[converts from X to Y](#conversions-and-rounding)");
  for_each_pair([&](const Spelling& from, const Spelling& to) {
    if (from.word.starts_with("fix") || to.word.starts_with("fix")) return;
    const std::string_view result = name_of(to.type);
    scalar(fmt::format("__{0}2{1} __{0}2{1}_R", from.word, to.word), "T a", {from.type},
           std::string(result), fmt::format("presil_mlu_convert<{}>(a, MODE)", result), "")
        .result = {to.type};
  });
}

void Table::strided_conversions() {
  for (const auto& [names, from, to] : {std::tuple{"__bang_float2half_R", f32, f16},
                                        {"__bang_half2float", f16, f32},
                                        {"__bang_half2int8_R __bang_half2fix8_R", f16, i8},
                                        {"__bang_int82half __bang_fix82half", i8, f16},
                                        {"__bang_half2short_R", f16, i16},
                                        {"__bang_short2half", i16, f16},
                                        {"__bang_uchar2half", u8, f16}}) {
    const bool scaled = from == i8 || to == i8;
    scalar(names,
           fmt::format("R* dst, const T* src, int n{}, int dst_stride, int src_stride, int segnum",
                       scaled ? ", int position" : ""),
           {from}, "void",
           fmt::format("for (int i = 0; i <= segnum; ++i) SELF(presil_mlu_after(dst, i * "
                       "dst_stride), presil_mlu_after(src, i * src_stride), n{})",
                       scaled ? ", position" : ""),
           "converts `segnum + 1` segments")
        .result = {to};
  }
}

}  // namespace presil::mlu
