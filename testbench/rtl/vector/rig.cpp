#include "testbench/rtl/vector/rig.h"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <set>

#include "models/boards/catalog.h"
#include "models/mlu/vector/vector_unit.h"
#include "sim/mlu/runtime/chip_file.h"
#include "testbench/support/run.h"

namespace presil::rtl::test {
namespace {

using mlu::Shape;
using mlu::Type;

std::string variable(const char* name, const std::string& otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

std::uint32_t random_real(std::uint64_t any, unsigned exponent_bits, unsigned fraction_bits) {
  const std::uint32_t top = (1U << exponent_bits) - 1;
  const std::uint32_t all = (1U << fraction_bits) - 1;
  const std::uint32_t pick = any >> 40 & 0xFF;
  const std::array<std::uint32_t, 8> exponents{pick & top,
                                               pick & top,
                                               top / 2 - 2 + pick % 5,
                                               top / 2 - 13 + pick % 27,
                                               (top / 2 + pick % 34) & top,
                                               pick % 3,
                                               top - pick % 3,
                                               (top / 2 - 26 + pick % 44) & top};
  const std::uint32_t bits = any & all;
  const unsigned cut = (any >> 48 & 0xFF) % fraction_bits;
  const std::array<std::uint32_t, 8> fractions{
      bits, bits, bits >> cut << cut, bits >> cut << cut, bits >> cut, bits | ((1U << cut) - 1),
      0,    all};
  return ((any >> 63) << exponent_bits | exponents[any >> 32 & 7]) << fraction_bits |
         fractions[any >> 35 & 7];
}

std::uint32_t random_integer(std::uint64_t any, unsigned bits) {
  const unsigned cut = (any >> 48 & 0xFF) % bits;
  const std::uint32_t size =
      static_cast<std::uint32_t>(any) >> (32 - bits) >> (any >> 40 & 1 ? 0 : (any >> 41) % bits);
  const std::array<std::uint32_t, 4> sizes{size, size, size >> cut << cut,
                                           (1U << cut) - std::uint32_t(any & 1)};
  return any >> 63 != 0 ? -sizes[any >> 32 & 3] : sizes[any >> 32 & 3];
}

std::int64_t log_uniform(Random& random, std::int64_t most) {
  return std::int64_t(
      std::exp(std::uniform_real_distribution(0.0, std::log(double(most) + 1))(random)));
}

}  // namespace

void fill_random(Random& random, Type type, std::byte* to, std::int64_t count) {
  const std::int64_t size = size_of(type);
  for (std::int64_t i = 0; i < count; ++i) {
    const std::uint32_t bits = type == Type::f32   ? random_real(random(), 8, 23)
                               : type == Type::f16 ? random_real(random(), 5, 10)
                                                   : random_integer(random(), 8 * size);
    std::memcpy(to + i * size, &bits, size);
  }
}

Rig::Rig(const std::string& name, const StallPlan& plan, std::size_t nram_bytes)
    : chip(mlu::read_chip(find_board(name == "mlu200" ? "mlu270" : "mlu370"))),
      harness(load_plugin(variable("PRESIL_RTL_DESIGNS", presil::test::built("lib")) + "/rtl-" +
                          name + ".so"),
              plan, 1000),
      nram(nram_bytes + 2 * sizeof(Line)),
      bytes_(std::int64_t(nram_bytes)) {
  harness.simulation.coverage_folder = variable("PRESIL_RTL_COVERAGE");
  std::set<std::tuple<Shape, mlu::Op, Type, Type, mlu::Rounding, mlu::Operand, bool>> seen;
  for (const mlu::Builtin& b : mlu::builtins()) {
    const mlu::Arguments one{.dst = 0,
                             .a = 8,
                             .b = 16,
                             .n = 1,
                             .m = 1,
                             .channels = 1,
                             .height = 1,
                             .width = 1,
                             .kh = 1,
                             .kw = 1,
                             .stride_w = 1,
                             .stride_h = 1};
    if (encode(b, one, chip.generation()) &&
        seen.emplace(b.shape, b.op, b.type, b.result, b.rounding, b.b, b.cyclic).second) {
      builtins_.push_back(&b);
    }
  }
}

std::optional<Call> Rig::encoded(const mlu::Builtin& builtin, const mlu::Arguments& arguments) {
  std::optional<Encoded> made = encode(builtin, arguments, chip.generation());
  if (!made) return {};
  const std::int64_t base = mlu::word(nram.data());
  for (const Extent& extent : {made->dst, made->a, made->b}) {
    if (extent.bytes != 0 && (extent.begin < base || extent.begin + extent.bytes > base + bytes_))
      return {};
  }
  made->instruction.op_dst_i = made->dst.begin - base;
  if (made->a.bytes != 0) made->instruction.op_a_i = made->a.begin - base;
  if (made->b.bytes != 0) made->instruction.op_b_i = made->b.begin - base;
  return Call{&builtin, arguments, *made};
}

Call Rig::random_call(Random& random, std::int64_t most, const mlu::Builtin* builtin) {
  // Pools are few among the builtins, and have the most shapes.
  for (const bool pools = random() % 6 == 0; builtin == nullptr;) {
    builtin = builtins_[random() % builtins_.size()];
    if (pools && builtin->shape != Shape::pool) builtin = nullptr;
  }
  const auto up_to = [&](std::int64_t limit) { return 1 + std::int64_t(random() % limit); };
  for (;;) {
    const bool aligned = random() % 3 == 0;
    const auto place = [&](Type type) {
      return mlu::word(nram.data()) +
             (std::int64_t(random() % bytes_) & -(aligned ? 64 : size_of(type)));
    };
    const auto count = [&](std::int64_t limit) {
      return aligned ? (log_uniform(random, limit) + 31) / 32 * 32 : log_uniform(random, limit);
    };
    mlu::Arguments x{.dst = place(builtin->result), .a = place(builtin->type), .n = count(most)};
    x.b = random() % 8 == 0 ? x.a : place(builtin->type);
    if (random() % 2 == 0) {
      x.dst = (random() % 4 == 0 ? x.b : x.a) -
              (random() % 2 == 0 ? 0 : up_to(80) * size_of(builtin->result));
    }
    if (builtin->b != mlu::Operand::vector) {
      x.b = 0;
      fill_random(random, builtin->type, reinterpret_cast<std::byte*>(&x.b), 1);
    }
    if (builtin->cyclic) x.m = count(x.n + 8);
    if (builtin->op == mlu::Op::convert && !(is_real(builtin->type) && is_real(builtin->result))) {
      x.position = std::array<std::int64_t, 4>{0, up_to(41) - 21, up_to(255) - 128,
                                               254 * (up_to(2) - 1) - 127}[random() % 4];
    }
    if (builtin->shape == Shape::pool) {
      x.height = up_to(7), x.width = up_to(7), x.kh = up_to(x.height), x.kw = up_to(x.width);
      x.stride_h = up_to(4), x.stride_w = up_to(4);
      x.channels = count(most / 8 + 1);
    }
    if (const std::optional<Call> call = encoded(*builtin, x)) return *call;
  }
}

Call Rig::plain_call(const mlu::Builtin& builtin, mlu::Arguments arguments) {
  const std::int64_t third = bytes_ / 3 & -128;
  arguments.a += mlu::word(nram.data());
  if (builtin.b == mlu::Operand::vector) arguments.b += mlu::word(nram.data()) + third;
  arguments.dst += mlu::word(nram.data()) + 2 * third;
  return encoded(builtin, arguments).value();
}

void Rig::fill_sources(Random& random, const Call& call) {
  const Type type = call.builtin->type;
  const Encoded& e = call.encoded;
  for (const Extent& source : {e.a, e.b}) {
    fill_random(random, type, mlu::as(source.begin), source.bytes / size_of(type));
  }
  // Some pairs are equal, or cancel, or nearly do.
  for (std::int64_t at = 0; at < e.b.bytes && !e.a.overlaps(e.b);
       at += size_of(type) * (1 + std::int64_t(random() % 16))) {
    std::byte* const b = mlu::as(e.b.begin + at);
    std::memcpy(b, mlu::as(e.a.begin + at), size_of(type));
    const std::uint64_t any = random();
    b[0] ^= std::byte((any & 2) != 0 ? any >> 8 & 7 : 0);
    b[size_of(type) - 1] ^= std::byte((any & 1) << 7);
  }
}

std::string Rig::check(const Call& call) {
  const Encoded& e = call.encoded;
  const auto window = [&](const Extent& extent) {
    const auto begin = Word(extent.bytes == 0 ? 0 : extent.begin - mlu::word(nram.data()));
    return Window{begin, Word(begin + extent.bytes), mlu::as(extent.begin)};
  };
  lockstep_.predict({call.builtin, nullptr, find_loop(*call.builtin, chip.generation())},
                    call.arguments, e);
  const VectorHarness::Result result =
      harness.run({{&e.instruction, 1}, window(e.dst), window(e.a), window(e.b), e.elements});
  cycles += result.cycles;
  if (result.stray_read || result.stray_write ||
      std::int64_t(result.bytes_written) != e.dst.bytes) {
    return describe(call) + ": a stray access, or the wrong number of bytes written";
  }
  const auto when_written = [](std::size_t offset) { return fmt::format("at byte {}", offset); };
  const auto message = lockstep_.compare(*call.builtin, call.arguments, e, when_written);
  return message ? describe(call) + ": " + *message : "";
}

std::uint64_t Rig::stream(const std::vector<Call>& calls) {
  std::vector<Instruction> instructions;
  std::uint64_t elements = 0;
  for (const Call& call : calls) {
    instructions.push_back(call.encoded.instruction);
    elements += call.encoded.elements;
  }
  const Window all{0, Word(bytes_), nram.data()};
  return harness.run({instructions, all, all, {}, elements}).cycles;
}

std::uint64_t Rig::model_cycles(const Call& call) const {
  const mlu::Costs costs(chip.timing);
  const mlu::Arguments& x = call.arguments;
  const mlu::Picoseconds time = call.builtin->shape == Shape::pool
                                    ? costs.vector(x.channels * size_of(call.builtin->type),
                                                   pooled_height(x) * pooled_width(x) * x.kh * x.kw)
                                    : costs.elementwise(*call.builtin, x);
  return time / costs.cycles(1);
}

std::string describe(const Call& call) {
  const Instruction& i = call.encoded.instruction;
  return fmt::format("{} of {}, dst {:#x}, a {:#x}, b {:#x}, count {}, period {}, position {}",
                     call.builtin->name, name_of(call.builtin->type), i.op_dst_i, i.op_a_i,
                     i.op_b_i, i.op_count_i, i.op_period_i, call.arguments.position);
}

}  // namespace presil::rtl::test
