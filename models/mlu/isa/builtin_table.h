// Builds the table of builtins. To add one, add its row, its element function in models/mlu/vector,
// and its oracle in testbench/mlu.
#pragma once

#include "models/mlu/isa/builtin.h"

namespace presil::mlu {

class Table {
 public:
  Table();
  std::vector<Family> rows;

 private:
  using enum Evidence;
  using enum Type;
  using Types = std::vector<Type>;

  const Types reals{f32, f16, bf16};
  const Types signed_numbers{f32, f16, bf16, i32, i16};
  const Types whole_numbers{i32, u32, i16, u16};
  const Types numbers{f32, f16, bf16, i32, u32, i16, u16};
  const Types any{f32, f16, bf16, i32, u32, i16, u16, i8, u8, plain_char};
  const Types bytes_and_longs{i8, u8, plain_char, i64, u64};
  const Types all_integers{i32, u32, i16, u16, i8, u8, i64, u64};
  const Types untyped{u8};
  std::string_view section_;
  Shape shape_{};

  void begin(std::string_view section, Shape shape) {
    section_ = section;
    shape_ = shape;
  }
  Family& row(std::string names, std::string signature, const Types& types, Op op,
              Evidence evidence, std::string meaning) {
    return rows.emplace_back(Family{section_, std::move(names), std::move(signature), types, shape_,
                                    op, evidence, std::move(meaning)});
  }

  Family& scalar(std::string names, std::string signature, const Types& types, std::string returns,
                 std::string body, std::string meaning);

  // In builtin_table.cpp.
  void copies();
  void fills();
  void indexed();
  void atomics();
  void synchronisation();
  void declarations();
  // In builtin_table_vector.cpp.
  void binaries();
  void integers();
  void unaries();
  void fusions();
  void reductions();
  void pools();
  void layouts();
  // In builtin_table_convert.cpp.
  void conversions();
  void integer_conversions();
  void scalar_conversions();
  void strided_conversions();
  // In builtin_table_library.cpp.
  void library_functions();
  void library_arithmetic();
  void library_casts();
  void library_scalars();
  // In builtin_table_scalar.cpp.
  void scalars();
  void shorthands();
  // In builtin_table_tensor.cpp.
  void tensors();
};

}  // namespace presil::mlu
