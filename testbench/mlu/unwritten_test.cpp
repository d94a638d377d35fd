// The shadow against a plain array, and the flow of unwritten bytes against what they really
// change.
#include <cmath>
#include <cstring>
#include <random>

#include "testbench/mlu/checked_machine.h"

namespace presil::test {
namespace {

using Word = std::int64_t;
using mlu::Shadow;

TEST(MluShadow, HoldsWhatAnArrayWould) {
  constexpr std::size_t begin = 1 << 20;
  constexpr std::size_t bytes = 5 * 4096;
  Shadow shadow(begin, bytes, true);
  std::vector<Shadow::Value> array(bytes);
  std::mt19937 random(3);
  for (int round = 0; round < 20000; ++round) {
    const std::size_t unit = 1 << random() % 13;
    const std::size_t from = random() % bytes / unit * unit;
    const std::size_t to = std::min(bytes, from + unit * (1 + random() % 3) + random() % 2);
    const Shadow::Value value = 1 + random() % 3;
    if (round % 1000 == 0) {
      shadow.clear();
      std::ranges::fill(array, 0);
    } else if (round % 3 == 0) {
      shadow.assign(begin + from, begin + to, value);
      std::fill_n(&array[from], to - from, value);
    } else if (const std::size_t at = from & -2; shadow.leaf<2>(begin + at).value < Shadow::mixed) {
      ASSERT_EQ(shadow.leaf<2>(begin + at).value, array[at]);
      ASSERT_EQ(array[at + 1], array[at]);
      if (!shadow.is_unused(begin + at))
        shadow.part<2>(begin + at).set(array[at] = array[at + 1] = value);
    }
    const std::size_t start = random() % bytes;
    const std::size_t end = std::min(bytes, start + 1 + random() % (2 * unit));
    std::vector<Shadow::Value> held;
    Shadow::Value bits = 0;
    shadow.visit(begin + start, begin + end, [&](Shadow::Value each, auto first, auto last) {
      held.insert(held.end(), last - first, each);
      bits |= each;
    });
    ASSERT_TRUE(std::ranges::equal(held, std::span(&array[start], end - start))) << round;
    ASSERT_EQ(shadow.bits(begin + start, begin + end), bits);
  }
}

TEST(MluShadow, TakesMemoryForTheEndsOfRangesOnly) {
  constexpr std::size_t bytes = 64 << 20;
  Shadow shadow(0, bytes, true);
  for (std::size_t at = 0; at + 1001 < bytes; at += 1001) shadow.assign(at, at + 1001, 1 + at);
  EXPECT_LT(shadow.entries() * sizeof(Shadow::Value), bytes / 5);
}

// Operands are this far apart in NRAM.
constexpr Word slot_bytes = 2048;

// 64 filters of 32 bytes or less, which are copied from the second slot to WRAM.
void make_tensor_call(const mlu::Builtin& builtin, mlu::Arguments& call, Word wram) {
  const bool is_mlp = builtin.op == mlu::Op::mlp;
  call.kh = call.kw = call.stride_h = 1;
  call.n = 64;
  call.m = call.a + slot_bytes / 2;
  call.channels = builtin.op == mlu::Op::reshape_filter ? 4 : 8;
  call.height = is_mlp ? 64 : 3;
  call.width = is_mlp ? 8 : 2;
  if (builtin.op == mlu::Op::reshape_filter) return;
  const Word depth = builtin.op == mlu::Op::expand ? 1 : 8;
  CheckedMachine::call("__memcpy", {wram, call.b, 64 * depth * size_of(builtin.family->filter),
                                    direction_of(mlu::Space::nram, mlu::Space::wram)});
  call.b = wram;
}

std::vector<Word> arguments_for(const mlu::Builtin& builtin, Word nram, Word wram, Word gdram) {
  mlu::Arguments call{.dst = nram + 3 * slot_bytes,
                      .a = nram,
                      .b = nram + slot_bytes,
                      .c = nram + 2 * slot_bytes,
                      .n = 96,
                      .m = 24,
                      .channels = 3,
                      .height = 7,
                      .width = 5,
                      .kh = 3,
                      .kw = 2,
                      .stride_w = 1,
                      .stride_h = 2};
  const Word one =
      builtin.type == mlu::Type::f32 ? 0x3f800000 : (builtin.type == mlu::Type::f16 ? 0x3c00 : 1);
  if (builtin.op == mlu::Op::max_value_index) call.dst_stride = slot_bytes / 2;
  if (builtin.b == mlu::Operand::scalar) call.b = one;
  if (builtin.c == mlu::Operand::scalar) call.c = one;
  if (builtin.shape == mlu::Shape::atomic) call.a = gdram;
  if (builtin.shape == mlu::Shape::tensor) make_tensor_call(builtin, call, wram);
  std::vector<Word> words;
  words.reserve(builtin.fields.size());
  for (const auto field : builtin.fields) words.push_back(call.*field);
  return words;
}

// Each builtin runs several times, with other junk in the same holes. A byte of its result that
// changes must be marked. Most others must not be.
TEST(MluUnwritten, ReachesEveryByteThatDependsOnIt) {
  using mlu::Shape;
  const auto machine = std::make_unique<CheckedMachine>();
  const Word gdram = machine->allocate(slot_bytes);
  std::mt19937 random(5);
  std::map<Shape, std::array<int, 2>> totals;  // bytes that changed, and that were marked
  for (const mlu::Builtin& builtin : mlu::builtins()) {
    if (builtin.shape > Shape::tensor || builtin.shape == Shape::fill || !builtin.has_dst ||
        builtin.family->signature.ends_with("direction")) {
      continue;
    }
    SCOPED_TRACE(builtin.name + "(" + builtin.family->signature + ")");
    const Word size = size_of(builtin.type);
    std::vector<std::uint8_t> input(3 * slot_bytes);
    for (Word i = 0; i < 3 * slot_bytes; i += size) {
      const bool index = builtin.shape == Shape::unpool && i >= slot_bytes;
      if (builtin.shape == Shape::lookup && i < slot_bytes) {
        input[i] = random() % 24;
      } else if (random() % 2 == 0)
        input[i + (index ? 0 : size - 1)] = index ? random() % 6 : 0x3c + random() % 5;
    }
    const Word hole =
        (builtin.shape == Shape::tensor
             ? std::array{0L, slot_bytes / 2, slot_bytes, 2 * slot_bytes}.at(random() % 4)
         : random() % 3 == 0 ? (builtin.bit_mask ? 2 : 1) * slot_bytes
                             : 0) +
        static_cast<Word>(random() % 24) * size;
    const Word hole_end = hole + static_cast<Word>(1 + random() % 12) * size;
    std::vector<std::uint8_t> first;
    std::vector<bool> changed(slot_bytes), marked(slot_bytes);
    for (int round = 0; round < 6; ++round) {
      machine->launch(1, 0, [&] {
        const Word nram = machine->own_nram();
        auto* const bytes = mlu::as<std::uint8_t>(nram);
        std::ranges::copy(input, bytes);
        std::memset(bytes + 3 * slot_bytes, 0, slot_bytes);
        for (Word i = hole; i < hole_end; ++i) bytes[i] = round == 0 ? 0 : random();
        mlu::Unwritten& unwritten = machine->checks.unwritten();
        unwritten.write({nram, hole});
        unwritten.write({nram + hole_end, 4 * slot_bytes - hole_end});
        CheckedMachine::call(builtin, arguments_for(builtin, nram, machine->own_wram(), gdram));
        if (round == 0) first.assign(bytes + 3 * slot_bytes, bytes + 4 * slot_bytes);
        for (Word i = 0; i < slot_bytes; ++i) {
          changed[i] = changed[i] || bytes[3 * slot_bytes + i] != first[i];
          marked[i] = marked[i] || unwritten.shadow.leaf<1>(nram + 3 * slot_bytes + i).value >
                                       mlu::Unwritten::marks;
        }
      });
    }
    for (Word i = 0; i < slot_bytes; ++i) {
      ASSERT_TRUE(marked[i] || !changed[i]) << "byte " << i;
      totals[builtin.shape][0] += changed[i] ? 1 : 0;
      totals[builtin.shape][1] += marked[i] ? 1 : 0;
    }
  }
  for (const auto& [shape, total] : totals) {
    EXPECT_GT(total[0], 0) << static_cast<int>(shape);
    EXPECT_LT(total[1], 5 * total[0]) << static_cast<int>(shape);
  }
}

// mlu-ops pads one coordinate with infinities, and compares the squared distances.
TEST(MluUnwritten, IsHiddenBehindAnInfinityInASum) {
  const auto machine = std::make_unique<CheckedMachine>();
  machine->launch(1, 0, [&] {
    const Word nram = machine->own_nram();
    std::ranges::copy(std::array{1.0F, INFINITY, -INFINITY, 3e38F}, mlu::as<float>(nram));
    mlu::Unwritten& unwritten = machine->checks.unwritten();
    unwritten.write({nram, 16});
    CheckedMachine::call("__bang_add", {nram + 2 * slot_bytes, nram + slot_bytes, nram, 4});
    for (const Word i : {0, 1, 2, 3}) {
      EXPECT_EQ(
          unwritten.shadow.leaf<4>(nram + 2 * slot_bytes + 4 * i).value > mlu::Unwritten::marks,
          i == 0 || i == 3);
    }
  });
}

}  // namespace
}  // namespace presil::test
