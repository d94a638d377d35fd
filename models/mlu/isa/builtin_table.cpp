// The builtins that move data or wait.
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
  integer_conversions();
  reductions();
  pools();
  layouts();
  tensors();
  atomics();
  synchronisation();
  declarations();
  begin("Scalars and shorthands", Shape::scalar);
  scalars();
  scalar_conversions();
  strided_conversions();
  shorthands();
  library_functions();
  library_arithmetic();
  library_casts();
  library_scalars();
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
  row("__bang_write_value", strided + ", int dst_stride1, int dst_segnum1", any, Op::set,
      documented, "fills segments in two dimensions")
      .since = 300;
  for (const std::string& signature : {std::string(fill), strided}) {
    row("__nramset_async __memset_nram_async", signature, any, Op::set, inferred,
        "fills on the move stream (assumed)")
        .since = 300;
  }
  row("__sramset", fill, any, Op::set_sram, documented, "the same in SRAM");
  row("__gdramset", fill, any, Op::set_gdram, documented, "the same in GDRAM");
  row("__ldramset", fill, any, Op::set_gdram, documented, "the same in LDRAM");
  for (const auto& [name, type] : {std::pair{"half", f16},
                                   {"float", f32},
                                   {"int", i32},
                                   {"short", i16},
                                   {"unsigned_int", u32},
                                   {"unsigned_short", u16}}) {
    row(fmt::format("__nramset_{}", name), fill, {type}, Op::set, documented,
        "fills NRAM with `value` as that type");
  }
  row("__bang_write_zero", "T* dst, int n", any, Op::set, inferred, "fills NRAM with zeros");
  row("__bang_incseq", "T* dst, int n", {i32, i64}, Op::sequence, inferred, "0, 1, 2 and so on")
      .since = 500;
  row("__bang_rand", "T* dst, int n", {i16}, Op::random, assumed,
      "uniform random bits, the same on every run");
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
    row("__bang_lut __bang_lut_s32 __bang_lut_s16",
        fmt::format("T* dst, {}, const T* table, int n, int table_size", index), numbers,
        Op::gather, inferred,
        "`table[indices[i]]`, or 0 past its end (assumed); reads the whole table")
        .since = 300;
  }
}

void Table::atomics() {
  begin("Atomics", Shape::atomic);
  struct Atomic {
    const char* name;
    Op op;
    const Types& types;
    const char* result;
  };
  const std::array<Atomic, 9> all{
      {{"add", Op::add, numbers, "`x + b`"},
       {"max", Op::max, numbers, "`max(x, b)`"},
       {"min", Op::min, numbers, "`min(x, b)`"},
       {"and", Op::band, whole_numbers, "`x bitand b`"},
       {"or", Op::bor, whole_numbers, "`x bitor b`"},
       {"xor", Op::bxor, whole_numbers, "`x ^ b`"},
       {"exch", Op::set, numbers, "`b`"},
       {"inc", Op::increment, whole_numbers, "`x >= b ? 0 : x + 1`"},
       {"dec", Op::decrement, whole_numbers, "`x == 0 or x > b ? b : x - 1`"}}};
  for (const auto& [name, op, types, result] : all) {
    const std::string plain = fmt::format("__bang_atomic_{}", name);
    const std::string reduce = fmt::format("__bang_atomic_reduce_{}", name);
    row(plain, "T* old, T* target, const T* b, int n", types, op, documented,
        fmt::format("each x of the target becomes {}", result));
    row(plain, "T* old, T* target, T b, int n", types, op, assumed, "");
    row(plain, "T* old, T* target, T b", types, op, documented, "");
    for (const char* b : {"const T* b, int n", "T b, int n", "T b"}) {
      row(reduce, fmt::format("T* target, {}", b), types, op, inferred, "").since = 300;
    }
  }
  row("__bang_atomic_OP", "T* old, T* target, T b[, int n]", {}, {}, documented,
      "each of those with a scalar, on one element or on `n` (assumed)");
  row("__bang_atomic_reduce_OP", "T* target, ...", {}, {}, inferred, "each form, without `old`")
      .since = 300;
  row("__bang_atomic_cas", "T* old, T* target, const T* expected, const T* c, int n", whole_numbers,
      Op::swap_if, documented, "each x becomes `x == expected ? c : x`");
  row("__bang_atomic_cas", "T* old, T* target, T expected, T c", whole_numbers, Op::swap_if,
      documented, "the same for one element");
}

void Table::synchronisation() {
  begin("Synchronisation", Shape::sync);
  const auto wait = [&](const char* names, Op op, const char* meaning) {
    row(names, "", untyped, op, shape_ == Shape::barrier ? documented : inferred, meaning);
  };
  wait("__sync __sync_io_move_compute __mlvm_sync", Op::all_streams,
       "waits for all of this core's streams");
  row("__sync_io_move_compute",
      "bool io, bool move, bool compute, bool then_io, bool then_move, bool then_compute", untyped,
      Op::some_streams, inferred, "the last three streams wait for the first three");
  wait("__sync_io", Op::io_stream, "waits for its IO stream");
  wait("__sync_move __sync_copy_sram_to_nram", Op::move_stream, "waits for its move stream");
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

void Table::declarations() {
  begin("For the checks", Shape::declaration);
  row("__presil_part", "const void* part, int64_t bytes, const char* name", untyped,
      Op::declare_part, assumed,
      "presil's own: see [`PRESIL_PART`](kernel-findings.md#parts-of-an-array)");
  row("__presil_forget_parts", "const void* part, int64_t bytes", untyped, Op::forget_parts,
      assumed, "the same for `PRESIL_FORGET_PARTS`");
}

const std::vector<Family>& families() {
  static const Table* const table = new Table;
  return table->rows;
}

}  // namespace presil::mlu
