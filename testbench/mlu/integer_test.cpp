// 64-bit integers against 128-bit arithmetic, and sequences.
#include "testbench/mlu/rig.h"

namespace presil::test {
namespace {

using mlu::Builtin;
__extension__ using Wide = __int128;

Wide result_of(const std::string& name, Wide a, Wide b) {
  const Wide modulus = Wide{1} << 64;
  const Wide bits = (a + modulus) % modulus;
  const int shift = static_cast<int>((b + modulus) % 64);
  const Wide top = bits >= modulus / 2 ? bits - modulus : bits;
  const std::map<std::string, Wide> results{
      {"add", a + b},
      {"sub", a - b},
      {"mul", a * (b % (1 << 30)) + (a * (b / (1 << 30)) % modulus << 30)},
      {"div", b == 0 ? -1 : a / b},
      {"rem", b == 0 ? a : a % b},
      {"maxeq", std::max(a, b)},
      {"maximum", std::max(a, b)},
      {"mineq", std::min(a, b)},
      {"minimum", std::min(a, b)},
      {"eq", a == b},
      {"ne", a != b},
      {"lt", a < b},
      {"le", a <= b},
      {"gt", a > b},
      {"ge", a >= b},
      {"and", a != 0 && b != 0},
      {"or", a != 0 || b != 0},
      {"xor", (a != 0) != (b != 0)},
      {"band", a & b},
      {"bor", a | b},
      {"bxor", a ^ b},
      {"bnot", -a - 1},
      {"neg", -a},
      {"abs", a < 0 ? -a : a},
      {"sll", bits << shift},
      {"srl", bits >> shift},
      {"sra", top >> shift}};
  return results.at(name);
}

class Integers : public Rig {
 protected:
  // A 64-bit element is two of the rig's.
  Array longs(std::int64_t count) {
    const Array made = array("uint32_t", 2 * count);
    for (std::int64_t i = 0; i < count; ++i) {
      if (random() % 2 == 0) put(made + (2 * i + 1), -(bits(made + 2 * i) >> 31));
    }
    return made;
  }
  [[nodiscard]] Wide long_at(const Array& words, std::int64_t i, bool is_signed) const {
    const auto upper =
        static_cast<Wide>(value((words + (2 * i + 1)).as(is_signed ? "int32_t" : "uint32_t")));
    return upper * (Wide{1} << 32) + bits(words + 2 * i);
  }
  void expect_long(const Array& words, std::int64_t i, Wide wanted) {
    expect_bits(words + 2 * i, static_cast<std::uint32_t>(wanted));
    expect_bits(words + (2 * i + 1), static_cast<std::uint32_t>(wanted >> 32));
  }

  void test_long(const Builtin& builtin, int n, int period) {
    const bool widens = builtin.op == mlu::Op::convert;
    const bool is_signed = type_of(builtin) == "int64_t";
    const bool scalar = builtin.b == mlu::Operand::scalar;
    const Array a = widens ? array(type_of(builtin), n) : longs(n);
    const Array b = longs(n);
    const Array dst = n == 33 && !widens ? a : longs(n);
    const std::string name = operation_of(builtin);
    for (int i = 0; i < n; ++i) {
      const int k = scalar ? 0 : (builtin.name.starts_with("__bang_cycle") ? i % period : i);
      expect_long(dst, i,
                  widens ? static_cast<Wide>(value(a + i))
                         : result_of(name, long_at(a, i, is_signed), long_at(b, k, is_signed)));
    }
    call_with(builtin,
              {{"dst", dst.address},
               {"a", a.address},
               {"src", a.address},
               {"n", n},
               {"m", period},
               {"b", scalar ? static_cast<std::int64_t>(long_at(b, 0, true)) : b.address}});
  }
};

TEST_P(Integers, LongOnesWrap) {
  const auto test = [&](const Builtin& builtin) {
    for (const auto& [n, period] : {std::pair{1, 1}, {33, 3}, {96, 32}})
      test_long(builtin, n, period);
  };
  for_each(mlu::Shape::map, test, true);
}

TEST_P(Integers, SequencesCountFromZero) {
  for (const Builtin& builtin : mlu::builtins()) {
    if (builtin.name != "__bang_incseq") continue;
    for (const int n : {1, 32, 777}) {
      const Array dst = longs(n);
      for (int i = 0; i < n; ++i) {
        type_of(builtin) == "int64_t" ? expect_long(dst, i, i) : expect_bits(dst + i, i);
      }
      call(builtin, {dst.address, n});
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Mlu, Integers, testing::ValuesIn(Rig::setups()), Rig::setup_name);

}  // namespace
}  // namespace presil::test
