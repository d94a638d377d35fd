// The builtins of the matrix unit.
#include <fmt/core.h>

#include "models/mlu/isa/builtin_table.h"

namespace presil::mlu {

void Table::tensors() {
  struct Form {
    const char* name;
    const char* addend;
    bool addend_first;  // before the filter
    std::string sizes;
    Op op;
    const char* meaning;
  };
  const std::string window =
      "int channels, int height, int width, int kh, int kw, int stride_w, int stride_h, int n";
  const std::array<Form, 6> forms{
      {{"__bang_matmul", "", false, "int height, int channels, int n", Op::matmul,
        "`src[height][channels]` times `n` filters"},
       {"__bang_conv", "", false, window, Op::conv, "convolves with `n` filters"},
       {"__bang_conv", "const R* bias, ", false, window, Op::conv, "and adds each filter's bias"},
       {"__bang_conv_partial", "const R* partial, ", false, window, Op::conv_partial,
        "and adds `partial`, which may be `dst`"},
       {"__bang_mlp", "", true, "int height, int width", Op::mlp,
        "`src[width]` times `height` filters"},
       {"__bang_mlp", "const R* bias, ", true, "int height, int width", Op::mlp,
        "and adds each filter's bias"}}};
  struct Precision {
    Type result, source, filter;
  };
  std::vector<Precision> precisions{
      {f32, f32, f32}, {f32, f16, f16}, {f16, f16, f16}, {f32, bf16, bf16}};
  for (const Type result : {f32, f16, i16}) {
    precisions.insert(precisions.end(), {{result, i8, i8}, {result, i16, i8}, {result, i16, i16}});
  }

  begin("Matrices", Shape::tensor);
  for (const Form& form : forms) {
    const auto signature = [&](std::string_view filter, const char* position) {
      const std::string filters = fmt::format("const {}* filter, ", filter);
      return fmt::format("R* dst, const T* src, {}{}{}",
                         form.addend_first ? form.addend + filters : filters + form.addend,
                         form.sizes, position);
    };
    row(form.name, signature("F", "[, int position]"), {}, form.op, inferred, form.meaning);
    for (const auto& [result, source, filter] : precisions) {
      if (result == i16 && form.op == Op::conv_partial) continue;
      Family& family =
          row(form.name, signature(name_of(filter), is_real(source) ? "" : ", int position"),
              {source}, form.op, inferred, "");
      family.result = {result};
      family.filter = filter;
      family.since = is_real(source) ? 300 : 0;
    }
  }
  for (const bool adds : {false, true}) {
    Family& family = row(
        adds ? "__bang_expand_channel_mul_add" : "__bang_expand_channel_mul",
        fmt::format("T* dst, const T* src, const T* filter, const T* factor, {}int height, int n",
                    adds ? "const T* addend, " : ""),
        {f32}, Op::expand, inferred,
        adds ? "and adds `addend[i][c]`" : "`src[i]` times filter c times `factor[i][c]`");
    family.filter = f32;
    family.since = 300;
  }
  row("__bang_reshape_filter", "T* dst, const T* src, int n, int kh, int kw, int channels", any,
      Op::reshape_filter, inferred, "orders `n` filters for a plain copy to WRAM");
  row("__bang_reshape_filter", rows.back().signature + ", mluMemcpyDirection_t direction", any,
      Op::reshape_filter, inferred, "and copies them there; the direction is `NRAM2WRAM`")
      .since = 300;
}

}  // namespace presil::mlu
