// The builtins that run inline: plain accesses, questions, and loops over other builtins.
#include <fmt/core.h>

#include "models/mlu/isa/builtin_table.h"

namespace presil::mlu {

Family& Table::scalar(std::string names, std::string signature, const Types& types,
                      std::string returns, std::string body, std::string meaning) {
  Family& family =
      row(std::move(names), std::move(signature), types, Op::convert, inferred, std::move(meaning));
  family.shape = Shape::scalar;
  family.returns = std::move(returns);
  family.body = std::move(body);
  return family;
}

void Table::scalars() {
  scalar("__load_nram __load_sram __load_gdram", "const T* a", any, "T", "*a", "a plain load");
  scalar("__store_nram __store_sram __store_gdram", "T* dst, T a", any, "void", "*dst = a",
         "a plain store");
  scalar("__is_dram", "const void* a", untyped, "bool", "presil_mlu_is_dram(a)",
         "true for GDRAM and LDRAM");
  scalar("__is_mpu", "", untyped, "bool", "coreId == 0x80", "true on the memory core");
  scalar("__is_ipu", "", untyped, "bool", "coreId != 0x80", "true on a compute core");
  scalar("__abort", "", untyped, "void", "abort()", "stops the kernel");
}

void Table::shorthands() {
  scalar("__bang_gather_async",
         "void* dst, const void* src, const uint32_t* offsets, const void* bits, int bytes, "
         "int stride, int count",
         untyped, "void",
         "__gather_async(dst, src, offsets, bits, bytes, GDRAM2NRAM, stride, count)",
         "`__gather_async` from GDRAM to NRAM");
  scalar("__bang_atomic_reduce_add",
         "T* target, const T* b, int n, int dst_segnum, int dst_segnum1, int dst_stride, "
         "int dst_stride1, int src_stride, int src_stride1",
         numbers, "void",
         "for (int j = 0; j <= dst_segnum1; ++j) for (int i = 0; i <= dst_segnum; ++i) "
         "SELF(presil_mlu_after(target, i * dst_stride + j * dst_stride1), "
         "presil_mlu_after(b, i * src_stride + j * src_stride1), n)",
         "the same atomic for each segment (i, j)");
  for (const auto& [name, sides] : {std::pair{"__bang_reshape_nhwc2nchw", "h * w, c"},
                                    {"__bang_reshape_nchw2nhwc", "c, h * w"}}) {
    scalar(name, "T* dst, const T* src, int n, int h, int w, int c", any, "void",
           fmt::format("for (int i = 0; i < n; ++i) "
                       "__bang_transpose(dst + i * h * w * c, src + i * h * w * c, {})",
                       sides),
           "transposes each of `n` images");
  }
}

}  // namespace presil::mlu
