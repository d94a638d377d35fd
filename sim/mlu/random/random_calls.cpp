#include "sim/mlu/random/random_calls.h"

#include <fmt/core.h>

#include <bit>
#include <cstring>
#include <set>

#include "models/mlu/vector/vector_unit.h"

namespace presil::rtl {
namespace {

using mlu::Shape;
using mlu::Type;

std::int64_t one_to(Random& random, std::int64_t most) {
  return 1 + static_cast<std::int64_t>(random() % most);
}

// Each power of two is as likely as the next. In integers, so that every host draws the same.
std::int64_t log_uniform(Random& random, std::int64_t most) {
  const std::int64_t low = std::int64_t{1} << (random() % std::bit_width(std::uint64_t(most)));
  return low - 1 + one_to(random, std::min(low, most - low + 1));
}

std::int64_t random_position(Random& random) {
  switch (random() % 4) {
    case 0:
      return 0;
    case 1:
      return one_to(random, 41) - 21;
    case 2:
      return one_to(random, 255) - 128;
    default:
      return random() % 2 == 0 ? -127 : 127;
  }
}

bool unit_has(const mlu::Builtin& builtin, mlu::Generation generation) {
  const mlu::Arguments smallest{.dst = 0,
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
  return encode(builtin, smallest, generation).has_value();
}

}  // namespace

std::string kind_of(const mlu::Builtin& builtin) {
  const std::string_view code = name_of_code(builtin);
  if (is_bitwise(builtin)) return std::string(code);
  if (builtin.op != mlu::Op::convert) return fmt::format("{} {}", code, name_of(builtin.type));
  return fmt::format("{} {}>{}", code, name_of(builtin.type), name_of(builtin.result));
}

std::string describe(const Call& call) {
  const Instruction& i = call.encoded.instruction;
  return fmt::format("{} of {}, dst {:#x}, a {:#x}, b {:#x}, count {}, period {}, position {}",
                     call.builtin->name, name_of(call.builtin->type), i.op_dst_i, i.op_a_i,
                     i.op_b_i, i.op_count_i, i.op_period_i, call.arguments.position);
}

// The unit reads whole lines, so there are two to spare.
RandomCalls::RandomCalls(mlu::Chip given_chip, Builtins which)
    : chip(std::move(given_chip)),
      nram(std::min<std::uint64_t>(chip.nram_bytes, word_limit) + 2 * sizeof(Line)),
      in_use_{mlu::word(nram.data()), static_cast<std::int64_t>(nram.size() - 2 * sizeof(Line))} {
  std::set<std::tuple<Shape, mlu::Op, Type, Type, mlu::Rounding, mlu::Operand, bool>> seen;
  for (const mlu::Builtin& b : mlu::builtins()) {
    if (which == Builtins::of_this_chip && b.since > chip.arch) continue;
    if (unit_has(b, chip.generation()) &&
        seen.emplace(b.shape, b.op, b.type, b.result, b.rounding, b.b, b.cyclic).second) {
      builtins_.push_back(&b);
      kinds_[kind_of(b)].push_back(&b);
    }
  }
}

void RandomCalls::keep_within(Random& random, std::uint64_t bytes) {
  const std::uint64_t all_lines = (nram.size() / sizeof(Line)) - 2;
  const std::uint64_t lines = std::min(all_lines, (bytes + sizeof(Line) - 1) / sizeof(Line));
  const std::uint64_t first_line = random() % (all_lines - lines + 1);
  in_use_ = {mlu::word(&nram[first_line * sizeof(Line)]),
             static_cast<std::int64_t>(lines * sizeof(Line))};
}

std::optional<Call> RandomCalls::encoded(const mlu::Builtin& builtin,
                                         const mlu::Arguments& arguments) {
  std::optional<Encoded> made = encode(builtin, arguments, chip.generation());
  if (!made) return {};
  for (const Extent& extent : {made->dst, made->a, made->b}) {
    const bool is_inside = extent.begin >= in_use_.begin &&
                           extent.begin + extent.bytes <= in_use_.begin + in_use_.bytes;
    if (extent.bytes != 0 && !is_inside) return {};
  }
  made->instruction.op_dst_i = window_of(made->dst).begin;
  made->instruction.op_a_i = window_of(made->a).begin;
  if (made->b.bytes != 0) made->instruction.op_b_i = window_of(made->b).begin;
  return Call{&builtin, arguments, *made};
}

Window RandomCalls::window_of(const Extent& extent) const {
  if (extent.bytes == 0) return {};
  const auto begin = static_cast<Word>(extent.begin - mlu::word(nram.data()));
  return {begin, static_cast<Word>(begin + extent.bytes), mlu::as(extent.begin)};
}

Window RandomCalls::all_of_nram() {
  return {0, static_cast<Word>(nram.size() - 2 * sizeof(Line)), nram.data()};
}

// Each kind is as likely as the next, however many forms it has. Pools get more, for their shapes.
const mlu::Builtin& RandomCalls::random_builtin(Random& random) const {
  const bool wants_pool = random() % 12 == 0;
  while (true) {
    const auto index = static_cast<std::ptrdiff_t>(random() % kinds_.size());
    const std::vector<const mlu::Builtin*>& forms = std::next(kinds_.begin(), index)->second;
    if (!wants_pool || forms[0]->shape == Shape::pool) return *forms[random() % forms.size()];
  }
}

mlu::Arguments RandomCalls::random_arguments(Random& random, const mlu::Builtin& builtin,
                                             std::int64_t most) const {
  const bool is_aligned = random() % 3 == 0;
  const auto place = [&](Type type) {
    const std::int64_t unit = is_aligned ? 64 : size_of(type);
    return in_use_.begin + ((one_to(random, in_use_.bytes) - 1) / unit * unit);
  };
  const auto count = [&](std::int64_t limit) {
    const std::int64_t any = log_uniform(random, limit);
    return is_aligned && limit >= 32 ? std::max<std::int64_t>(any / 32, 1) * 32 : any;
  };
  mlu::Arguments call{.dst = place(builtin.result), .a = place(builtin.type), .n = count(most)};
  call.b = random() % 8 == 0 ? call.a : place(builtin.type);
  if (random() % 2 == 0) {
    call.dst = random() % 4 == 0 ? call.b : call.a;
    if (random() % 2 == 0) call.dst -= one_to(random, 80) * size_of(builtin.result);
    // A source's address need not suit a wider result.
    call.dst -= (call.dst - in_use_.begin) % size_of(builtin.result);
  }
  if (builtin.b != mlu::Operand::vector) {
    call.b = 0;
    fill_random(random, builtin.type, reinterpret_cast<std::byte*>(&call.b), 1);
  }
  if (builtin.cyclic) call.m = count(call.n + 8);
  if (builtin.op == mlu::Op::convert && !(is_real(builtin.type) && is_real(builtin.result))) {
    call.position = random_position(random);
  }
  if (builtin.shape == Shape::pool) {
    call.height = one_to(random, 7);
    call.width = one_to(random, 7);
    call.kh = one_to(random, call.height);
    call.kw = one_to(random, call.width);
    call.stride_h = one_to(random, 4);
    call.stride_w = one_to(random, 4);
    call.channels = count((most / 8) + 1);
  }
  return call;
}

Call RandomCalls::random_call(Random& random, std::int64_t most, const mlu::Builtin* builtin) {
  if (builtin == nullptr) builtin = &random_builtin(random);
  while (true) {
    if (const auto call = encoded(*builtin, random_arguments(random, *builtin, most))) return *call;
  }
}

void RandomCalls::fill_sources(Random& random, const Call& call) {
  const Type type = call.builtin->type;
  const std::int64_t size = size_of(type);
  const Encoded& encoded = call.encoded;
  for (const Extent& source : {encoded.a, encoded.b}) {
    fill_random(random, type, mlu::as(source.begin), source.bytes / size);
  }
  if (encoded.a.overlaps(encoded.b)) return;
  // Some pairs are equal, or cancel, or nearly do.
  for (std::int64_t at = 0; at < encoded.b.bytes; at += size * one_to(random, 16)) {
    std::byte* const b = mlu::as(encoded.b.begin + at);
    std::memcpy(b, mlu::as(encoded.a.begin + at), size);
    if (random() % 2 == 0) b[0] ^= std::byte(random() % 8);
    if (random() % 2 == 0) b[size - 1] ^= std::byte{0x80};
  }
}

mlu::Machine::Bound RandomCalls::bound(const Call& call) const {
  return {call.builtin, nullptr, find_loop(*call.builtin, chip.generation())};
}

std::uint64_t RandomCalls::model_cycles(const Call& call) const {
  const mlu::Costs costs(chip.timing);
  const mlu::Arguments& x = call.arguments;
  const mlu::Picoseconds time = call.builtin->shape == Shape::pool
                                    ? costs.vector(x.channels * size_of(call.builtin->type),
                                                   pooled_height(x) * pooled_width(x) * x.kh * x.kw)
                                    : costs.elementwise(*call.builtin, x);
  return time / costs.cycles(1);
}

}  // namespace presil::rtl
