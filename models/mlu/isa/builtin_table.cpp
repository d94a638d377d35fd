// The builtins that move data, wait, or work on scalars.
#include "models/mlu/isa/builtin_table.h"

#include <fmt/core.h>

#include <tuple>

namespace presil::mlu {

Table::Table() {
  copies();
  fills();
  indexed();
  binaries();
  integers();
  unaries();
  fusions();
  conversions();
  reductions();
  pools();
  layouts();
  tensors();
  atomics();
  synchronisation();
  scalars();
}

void Table::copies() {
  begin("Copies", Shape::copy);
  const std::string flat = "void* dst, const void* src, int bytes";
  const std::string directed = flat + ", mluMemcpyDirection_t direction";
  const std::string strides = ", int dst_stride, int src_stride, int segnum";
  const std::string cube =
      ", int dst_stride, int dst_segnum, int dst_stride1, int dst_segnum1"
      ", int src_stride, int src_segnum, int src_stride1, int src_segnum1";
  for (const auto& [name, op] :
       {std::pair{"__memcpy", Op::copy}, {"__memcpy_async", Op::copy_async}}) {
    row(name, directed, untyped, op, documented, "copies `bytes` bytes");
    row(name, directed + strides, untyped, op, documented, "copies `segnum + 1` segments");
    row(name, directed + cube, untyped, op, inferred,
        "segment (i, j) of each side is at `i * stride + j * stride1`; i runs fastest")
        .since = 300;
    row(name, directed + ", int cluster", untyped, op, documented, "SRAM2SRAM into that cluster");
    row(name, directed + strides + ", int cluster", untyped, op, documented, "the same, strided");
  }
  row("__bang_move", flat, untyped, Op::move, inferred, "NRAM to NRAM, on the compute stream");
  row("__bang_move", flat + strides, untyped, Op::move, inferred, "the same, strided");
}

void Table::fills() {
  begin("Fills", Shape::fill);
  const char* const fill = "void* dst, int n, T value";
  row("__bang_write_value __nramset", fill, any, Op::set, documented,
      "fills NRAM; the type of `value` sets the element's width, whatever `dst` points to");
  row("__memset_nram", fill, any, Op::set, inferred, "the same, on MLU200 too of any length")
      .in_lines = false;
  const std::string strided = fill + std::string(", int dst_stride, int segnum");
  row("__memset_nram __nramset", strided, any, Op::set, inferred, "fills `segnum + 1` segments")
      .in_lines = false;
  row("__nramset_async __memset_nram_async", strided, any, Op::set, inferred,
      "the same on the move stream (assumed)")
      .since = 300;
  row("__sramset", fill, any, Op::set_sram, documented, "the same in SRAM");
  row("__gdramset", fill, any, Op::set_gdram, documented, "the same in GDRAM");
  row("__ldramset", fill, any, Op::set_gdram, documented, "the same in LDRAM");
  for (const auto& [name, type] :
       {std::pair{"half", f16}, {"float", f32}, {"int", i32}, {"short", i16}}) {
    row(fmt::format("__nramset_{}", name), fill, {type}, Op::set, documented,
        "fills NRAM with `value` as that type");
  }
  row("__bang_write_zero", "T* dst, int n", any, Op::set, inferred, "fills NRAM with zeros");
}

void Table::indexed() {
  begin("Gathers and scatters", Shape::indexed);
  const char* const head = "void* dst, const void* src, const uint32_t* offsets";
  const char* const tail = "int bytes, mluMemcpyDirection_t direction, int stride, int count";
  for (const char* suffix : {"", "_async"}) {
    for (const auto& [name, op, meaning] :
         {std::tuple{"gather", Op::gather,
                     "`dst + i * stride` gets `bytes` from `src + offsets[i]`"},
          {"scatter", Op::scatter, "`dst + offsets[i]` gets `bytes` from `src + i * stride`"}}) {
      const std::string names = fmt::format("__{}{}", name, suffix);
      row(names, fmt::format("{}, {}", head, tail), untyped, op, inferred, meaning).since = 300;
      row(names, fmt::format("{}, const void* bits, {}", head, tail), untyped, op, inferred,
          "the same where bit i is set")
          .since = 300;
    }
  }
  row("__extension",
      "void* dst, const void* src, const uint8_t* counts, int bytes, "
      "mluMemcpyDirection_t direction, int count",
      untyped, Op::repeat, inferred, "writes piece i of `src` `counts[i]` times, one after another")
      .since = 300;
  shape_ = Shape::lookup;
  for (const char* index : {"const I* indices", "const unsigned I* indices"}) {
    row("__bang_lut __bang_lut_s32",
        fmt::format("T* dst, {}, const T* table, int n, int table_size", index), numbers,
        Op::gather, inferred,
        "`table[indices[i]]`, or 0 past its end (assumed); reads the whole table")
        .since = 300;
  }
}

void Table::atomics() {
  begin("Atomics", Shape::atomic);
  row("__bang_atomic_add", "T* old, T* target, const T* b, int n", numbers, Op::add, inferred,
      "adds a vector into GDRAM; `old` gets the previous values (assumed)");
  row("__bang_atomic_add", "T* old, T* target, T b, int n", numbers, Op::add, assumed,
      "adds `b` to each of `n` elements");
  row("__bang_atomic_add", "T* old, T* target, T b", numbers, Op::add, assumed,
      "adds `b` to one element");
  for (const auto& [name, op] : {std::pair{"max", Op::max},
                                 {"min", Op::min},
                                 {"and", Op::band},
                                 {"or", Op::bor},
                                 {"xor", Op::bxor},
                                 {"exch", Op::set}}) {
    for (const char* b : {"const T* b, int n", "T b, int n", "T b"}) {
      row(fmt::format("__bang_atomic_{}", name), fmt::format("T* old, T* target, {}", b),
          op >= Op::band && op != Op::set ? whole_numbers : numbers, op, assumed,
          "like `__bang_atomic_add`");
    }
  }
  for (const auto& [name, op, meaning] : {std::tuple{"add", Op::add, "adds to the target"},
                                          {"max", Op::max, "keeps the larger"},
                                          {"min", Op::min, "keeps the smaller"}}) {
    for (const char* b : {"const T* b, int n", "T b, int n", "T b"}) {
      row(fmt::format("__bang_atomic_reduce_{}", name), fmt::format("T* target, {}", b), numbers,
          op, inferred, meaning)
          .since = 300;
    }
  }
}

void Table::synchronisation() {
  begin("Synchronisation", Shape::sync);
  const auto wait = [&](const char* names, Op op, const char* meaning) {
    row(names, "", untyped, op, shape_ == Shape::barrier ? documented : inferred, meaning);
  };
  wait("__sync __sync_io_move_compute", Op::all_streams, "waits for all of this core's streams");
  row("__sync_io_move_compute",
      "bool io, bool move, bool compute, bool then_io, bool then_move, bool then_compute", untyped,
      Op::some_streams, inferred, "the last three streams wait for the first three");
  wait("__sync_io", Op::io_stream, "waits for its IO stream");
  wait("__sync_move", Op::move_stream, "waits for its move stream");
  wait("__sync_compute", Op::compute_stream, "waits for its compute stream");
  row("__bang_lock __bang_unlock", "int id, int id1", untyped, Op::nothing, assumed,
      "a hint that spaces out DMA on MLU270; no effect");
  shape_ = Shape::barrier;
  wait("__sync_cluster", Op::cluster, "barrier of a cluster's five cores");
  wait("__sync_all", Op::job, "barrier of all cores of the job");
  wait("__sync_all_ipu", Op::job_compute, "barrier of the job's compute cores");
  wait("__sync_all_mpu", Op::job_memory, "barrier of the job's memory cores");
  row("__sync_all_ipu_within_cluster", "", untyped, Op::cluster_compute, inferred,
      "barrier of a cluster's four compute cores");
}

void Table::scalars() {
  begin("Scalars and shorthands", Shape::scalar);
  const auto scalar = [&](const char* names, const char* signature, Type type,
                          std::string_view returns, std::string_view body, const char* meaning) {
    Family& family = row(names, signature, {type}, Op::convert, inferred, meaning);
    family.returns = returns;
    family.body = body;
  };
  const char* const to_int = "presil_mlu_saturate(ROUND(a))";
  scalar("__float2int_R __float2int32_R __float2int __float2int32", "T a", f32, "int32_t", to_int,
         "rounds to an integer; toward zero with no suffix");
  scalar("__half2int_R __half2int32_R __half2int __half2int32", "T a", f16, "int32_t", to_int,
         "the same");
  scalar("__half2float __half2float_R", "T a", f16, "float", "a", "exact in every rounding");
  scalar("__float2half_R __float2half", "T a", f32, "half", "presil_mlu_to_half(a, MODE)",
         "rounds to half");
  scalar("__bfloat162float", "T a", bf16, "float", "a", "exact");
  for (const auto& [names, type, returns] :
       {std::tuple{"f32", f32, "float"}, {"f16", f16, "half"}}) {
    for (const auto& [function, body] : {std::pair{"sin", "sinf(a)"}, {"cos", "cosf(a)"}}) {
      scalar(fmt::format("__cn_scalar_{}_{}", function, names).c_str(), "T a", type, returns, body,
             "as in C");
    }
  }
  const auto typed = [&](const char* names, const char* signature, std::string_view returns,
                         std::string_view body, const char* meaning) {
    scalar(names, signature, u8, returns, body, meaning);
    rows.back().types = any;
  };
  typed("__load_nram __load_sram __load_gdram", "const T* a", "T", "*a", "a plain load");
  typed("__store_nram __store_sram __store_gdram", "T* dst, T a", "void", "*dst = a",
        "a plain store");
  scalar("__is_dram", "const void* a", u8, "bool", "presil_mlu_is_dram(a)",
         "true for GDRAM and LDRAM");
  for (const auto& [names, type] : {std::pair{"__float2short_R", f32}, {"__half2short_R", f16}}) {
    scalar(names, "T a", type, "int16_t", "presil_mlu_saturate(ROUND(a), INT16_MAX)",
           "rounds to a short");
  }
  scalar("__bang_gather_async",
         "void* dst, const void* src, const uint32_t* offsets, const void* bits, int bytes, int "
         "stride, int count",
         u8, "void", "__gather_async(dst, src, offsets, bits, bytes, GDRAM2NRAM, stride, count)",
         "`__gather_async` from GDRAM to NRAM");
  typed("__bang_atomic_reduce_add",
        "T* target, const T* b, int n, int dst_segnum, int dst_segnum1, int dst_stride, int "
        "dst_stride1, "
        "int src_stride, int src_stride1",
        "void",
        "for (int j = 0; j <= dst_segnum1; ++j) for (int i = 0; i <= dst_segnum; ++i) "
        "__bang_atomic_reduce_add((decltype(target))((char*)target + i * dst_stride + j * "
        "dst_stride1), "
        "(decltype(b))((const char*)b + i * src_stride + j * src_stride1), n)",
        "the same atomic for each segment (i, j)");
  rows.back().types = numbers;
  scalar("__abort", "", u8, "void", "abort()", "stops the kernel");
  scalar("__is_mpu", "", u8, "bool", "coreId == 0x80", "true on the memory core");
  scalar("__is_ipu", "", u8, "bool", "coreId != 0x80", "true on a compute core");
}

const std::vector<Family>& families() {
  static const Table* const table = new Table;
  return table->rows;
}

}  // namespace presil::mlu
