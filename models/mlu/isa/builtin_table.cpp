// The table of builtins. To add one, add its row here, its element function in models/mlu/vector,
// and its oracle in testbench/mlu.
#include <fmt/core.h>

#include "models/mlu/isa/builtin.h"

namespace presil::mlu {
namespace {

using enum Evidence;
using enum Type;
using Types = std::vector<Type>;

class Table {
 public:
  Table() {
    copies();
    fills();
    binaries();
    unaries();
    fusions();
    conversions();
    reductions();
    pools();
    atomics();
    synchronisation();
    scalars();
  }
  std::vector<Family> rows;

 private:
  const Types reals{f32, f16};
  const Types signed_numbers{f32, f16, i32, i16};
  const Types numbers{f32, f16, i32, u32, i16, u16};
  const Types any{f32, f16, i32, u32, i16, u16, i8, u8, plain_char};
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

  void copies() {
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
          "segment (i, j) of each side is at `i * stride + j * stride1`; i runs fastest");
      row(name, directed + ", int cluster", untyped, op, documented, "SRAM2SRAM into that cluster");
      row(name, directed + strides + ", int cluster", untyped, op, documented, "the same, strided");
    }
    row("__bang_move", flat, untyped, Op::move, inferred, "NRAM to NRAM, on the compute stream");
    row("__bang_move", flat + strides, untyped, Op::move, inferred, "the same, strided");
  }

  void fills() {
    begin("Fills", Shape::fill);
    const char* const fill = "void* dst, int n, T value";
    row("__bang_write_value __nramset", fill, any, Op::set, documented,
        "fills NRAM; the type of `value` sets the element's width, whatever `dst` points to");
    row("__memset_nram", fill, any, Op::set, inferred, "the same, on MLU200 too of any length")
        .in_lines = false;
    row("__sramset", fill, any, Op::set_sram, documented, "the same in SRAM");
    row("__gdramset", fill, any, Op::set_gdram, documented, "the same in GDRAM");
    row("__bang_write_zero", "T* dst, int n", any, Op::set, inferred, "fills NRAM with zeros");
  }

  void binaries() {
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
             {"ge", Op::ge, numbers, "`a[i] >= {}`"},
             {"and", Op::both, numbers, "`a[i] and {}`"},
             {"or", Op::either, numbers, "`a[i] or {}`"},
             {"xor", Op::differ, numbers, "`!a[i] != !{}`"},
             {"band", Op::band, any, "`a[i] bitand {}`"},
             {"bor", Op::bor, any, "`a[i] bitor {}`"},
             {"bxor", Op::bxor, any, "`a[i] ^ {}`"},
         }) {
      const auto form = [&](std::string names, const char* signature, const char* b) {
        row(std::move(names), signature, each.types, each.op, inferred,
            fmt::format(each.meaning, +b));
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
  }

  void unaries() {
    begin("One operand", Shape::map);
    const char* const unary = "T* dst, const T* src, int n";
    const char* const taylor = "T* dst, const T* src, T* scratch, T* scratch1, int n";
    row("__bang_not", unary, numbers, Op::is_zero, inferred, "1 where the element is zero, else 0");
    row("__bang_bnot", unary, any, Op::bnot, inferred, "inverts each bit");
    row("__bang_square", unary, numbers, Op::square, inferred, "`x * x`");
    row("__bang_abs __bang_active_abs", unary, signed_numbers, Op::abs, inferred, "magnitude");
    row("__bang_relu __bang_active_relu", unary, signed_numbers, Op::relu, inferred, "`max(x, 0)`");
    row("__bang_relun", "T* dst, const T* src, int n, T value", signed_numbers, Op::relun, inferred,
        "`min(max(x, 0), value)`");
    row("__bang_active_sign", unary, reals, Op::sign, inferred, "-1 or 1; 0 at zero (assumed)");
    row("__bang_recip __bang_active_recip __bang_active_reciphp", unary, reals, Op::recip, inferred,
        "`1 / x`");
    row("__bang_active_exp __bang_active_exphp", unary, reals, Op::exp, inferred, "`exp(x)`");
    row("__bang_active_log __bang_active_loghp", unary, reals, Op::log, inferred, "`ln(x)`");
    row("__bang_active_sigmoid", unary, reals, Op::sigmoid, inferred, "`1 / (1 + exp(-x))`");
    row("__bang_sin", unary, reals, Op::sin, inferred, "`sin(x)`");
    row("__bang_cos", unary, reals, Op::cos, inferred, "`cos(x)`");
    row("__bang_taylor4_sin", taylor, reals, Op::sin, inferred, "`sin(x)`");
    row("__bang_taylor4_cos", taylor, reals, Op::cos, inferred, "`cos(x)`");
  }

  void fusions() {
    begin("Fusion", Shape::map);
    const auto form = [&](std::string_view tail, const char* meaning) {
      row("__bang_fusion", fmt::format("mluFusionOpCode_t code, T* dst, const T* a, {}", tail),
          signed_numbers, Op::fusion, inferred, meaning);
    };
    form("const T* b, const T* c, int n, int m", "`(a[i] x b[i % m]) y c[i % m]`");
    form("const T* b, T c, int n, int m", "`(a[i] x b[i % m]) y c`");
    form("T b, const T* c, int n, int m", "`(a[i] x b) y c[i % m]`");
    form("T b, T c, int n", "`(a[i] x b) y c`");
  }

  void conversions() {
    begin("Conversions", Shape::map);
    const auto convert = [&](const char* names, Type from, Type to) {
      const bool to_real = to == f32 || to == f16;
      const bool scaled = !to_real || (from != f32 && from != f16);
      const char* const scale = to_real ? " times `2^position`" : " over `2^position`";
      row(names, fmt::format("R* dst, const T* src, int n{}", scaled ? ", int position" : ""),
          {from}, Op::convert, inferred,
          fmt::format("`src[i]`{} as {}", scaled ? scale : "", name_of(to)))
          .result = {to};
    };
    convert("__bang_float2half_R", f32, f16);
    convert("__bang_half2float", f16, f32);
    convert("__bang_float2int32_R __bang_float2int_R", f32, i32);
    convert("__bang_float2int16_R", f32, i16);
    convert("__bang_float2int8_R", f32, i8);
    convert("__bang_half2int32_R", f16, i32);
    convert("__bang_half2int16_R", f16, i16);
    convert("__bang_half2int8_R", f16, i8);
    convert("__bang_int322float __bang_int322float_R __bang_int2float __bang_int2float_R", i32,
            f32);
    convert("__bang_int162float", i16, f32);
    convert("__bang_int82float", i8, f32);
    convert("__bang_int162half __bang_int162half_R", i16, f16);
    convert("__bang_int82half", i8, f16);
  }

  void reductions() {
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
    shape_ = Shape::pack;
    const char* const masked = "T* dst, const T* src, const T* mask, int n";
    row("__bang_collect", masked, numbers, Op::collect, documented,
        "packs the elements whose mask is not zero");
    row("__bang_select", masked, numbers, Op::select, inferred,
        "their 32-bit count, 124 zero bytes, then the packed elements");
  }

  void pools() {
    begin("Pools and transposition", Shape::pool);
    const std::string window =
        ", int channels, int height, int width, int kh, int kw, int stride_w, int stride_h";
    const std::string pool = "T* dst, const T* src" + window;
    row("__bang_sumpool", pool, numbers, Op::add, documented, "the sum of each window");
    row("__bang_maxpool", pool, numbers, Op::max, documented, "its largest element");
    row("__bang_minpool", pool, numbers, Op::min, documented, "its smallest element");
    row("__bang_maxpool_index", "unsigned I* dst, const T* src" + window, reals, Op::max_index,
        documented, "`y * kw + x` of its first largest element");
    shape_ = Shape::unpool;
    for (const char* index : {"const I* index", "const unsigned I* index"}) {
      row("__bang_maxpool_bp", fmt::format("T* dst, const T* src, {}{}", index, window), reals,
          Op::add, inferred, "adds each gradient at its index; zero elsewhere (assumed)");
    }
    shape_ = Shape::transpose;
    row("__bang_transpose", "T* dst, const T* src, int height, int width", any, Op::copy, inferred,
        "`dst[x * height + y] = src[y * width + x]`");
  }

  void atomics() {
    begin("Atomics", Shape::atomic);
    row("__bang_atomic_add", "T* old, T* target, const T* b, int n", numbers, Op::add, inferred,
        "adds a vector into GDRAM; `old` gets the previous values (assumed)");
    row("__bang_atomic_add", "T* old, T* target, T b, int n", numbers, Op::add, assumed,
        "adds `b` to each of `n` elements");
    row("__bang_atomic_add", "T* old, T* target, T b", numbers, Op::add, assumed,
        "adds `b` to one element");
  }

  void synchronisation() {
    begin("Synchronisation", Shape::sync);
    const auto wait = [&](const char* names, Op op, const char* meaning) {
      row(names, "", untyped, op, shape_ == Shape::barrier ? documented : inferred, meaning);
    };
    wait("__sync __sync_io_move_compute", Op::all_streams, "waits for all of this core's streams");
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

  void scalars() {
    begin("Scalars", Shape::scalar);
    const auto scalar = [&](const char* names, const char* signature, Type type,
                            std::string_view returns, std::string_view body, const char* meaning) {
      Family& family = row(names, signature, {type}, Op::convert, inferred, meaning);
      family.returns = returns;
      family.body = body;
    };
    const char* const to_int = "presil_mlu_saturate(ROUND(a))";
    scalar("__float2int_R __float2int32_R", "T a", f32, "int32_t", to_int, "rounds to an integer");
    scalar("__half2int_R __half2int32_R", "T a", f16, "int32_t", to_int, "rounds to an integer");
    scalar("__half2float __half2float_R", "T a", f16, "float", "a", "exact in every rounding");
    scalar("__is_mpu", "", u8, "bool", "coreId == 0x80", "true on the memory core");
    scalar("__is_ipu", "", u8, "bool", "coreId != 0x80", "true on a compute core");
  }
};

}  // namespace

const std::vector<Family>& families() {
  static const Table* const table = new Table;
  return table->rows;
}

}  // namespace presil::mlu
