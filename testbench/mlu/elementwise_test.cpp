// Every elementwise builtin, in every type and form, against the oracle. What a builtin should do
// is read from its name alone.
#include <algorithm>
#include <cmath>
#include <map>

#include "testbench/mlu/rig.h"

namespace presil::test {
namespace {

using mlu::Builtin;
using mlu::Operand;

struct Wanted {
  double value;
  double tolerance = 0;
};

// Which zero max and min give for -0 and +0 is not specified.
constexpr double either_zero = 1e-60;

class Elementwise : public Rig {
 protected:
  [[nodiscard]] double compute(char op, double a, double b, const Format& format) const {
    if (format.is_real) return arithmetic(op, a, b, format, mlu200);
    const auto x = static_cast<std::uint64_t>(static_cast<std::int64_t>(a));
    const auto y = static_cast<std::uint64_t>(static_cast<std::int64_t>(b));
    const std::uint32_t result = op == '+' ? x + y : (op == '-' ? x - y : x * y);
    return format.value(format.bits(result));
  }

  // Within 4 units in the last place of float, or 1 of half. Near their zeros, sin and cos are only
  // that close to 1.
  [[nodiscard]] Wanted approximate(double exact, const Format& format, double floor = 0) const {
    if (std::isnan(exact)) return {mlu200 ? -format.largest() : exact};
    const double nearest = arithmetic('s', exact, 0, format, mlu200);
    if (std::isinf(nearest)) return {nearest};
    const double units = format.bytes == 4 ? 4.5 : 1.5;
    return {nearest, std::max(units * format.spacing(nearest), floor)};
  }

  static double whole(const std::string& name, std::int64_t a, std::int64_t b, const Format& f) {
    if (name == "div") return static_cast<double>(b == 0 ? -1 : a / b);
    if (name == "rem") return static_cast<double>(b == 0 ? a : a % b);
    const int width = 8 * f.bytes;
    const auto shift = static_cast<int>((b % width + width) % width);
    const double bits = f.bits(static_cast<double>(a));
    if (name == "sll") return std::fmod(std::ldexp(bits, shift), std::ldexp(1, width));
    const bool fills = name == "sra" && bits >= std::ldexp(1, width - 1);
    return std::floor(std::ldexp(bits - (fills ? std::ldexp(1, width) : 0), -shift));
  }

  [[nodiscard]] Wanted element(const std::string& name, double a, double b, const Format& f) const {
    const bool any_nan = std::isnan(a) || std::isnan(b);
    const auto truth = [](bool holds) { return Wanted{holds ? 1.0 : 0.0}; };
    if (name == "add") return {compute('+', a, b, f)};
    if (name == "sub") return {compute('-', a, b, f)};
    if (name == "mul") return {compute('*', a, b, f)};
    if (!f.is_real && (name == "div" || name == "rem" || name == "sll" || name.starts_with("sr"))) {
      return {f.value(
          f.bits(whole(name, static_cast<std::int64_t>(a), static_cast<std::int64_t>(b), f)))};
    }
    if (name == "div") return {compute('/', a, b, f)};
    if (name == "sub_vector") return {compute('-', b, a, f)};
    if (name == "div_vector") return {compute('/', b, a, f)};
    if (name == "neg") return {-a};
    if (name == "rem")
      return {std::isnan(std::fmod(a, b)) && mlu200 ? -f.largest() : std::fmod(a, b)};
    if (name == "trunc") return {std::trunc(a)};
    if (name == "round") return {std::round(a)};
    if (name == "pow") return approximate(std::pow(a, b), f);
    if (name == "softplus") return approximate(a > 40 ? a : std::log1p(std::exp(a)), f);
    static const std::map<std::string, double (*)(double)> library{
        {"tan", std::tan},     {"asin", std::asin},  {"acos", std::acos}, {"atan", std::atan},
        {"sinh", std::sinh},   {"cosh", std::cosh},  {"erf", std::erf},   {"expm1", std::expm1},
        {"log1p", std::log1p}, {"log10", std::log10}};
    if (library.contains(name)) return approximate(library.at(name)(a), f);
    if (name == "inc") return {a >= b ? 0 : a + 1};
    if (name == "dec") return {a == 0 || a > b ? b : a - 1};
    if (name == "square") return {compute('*', a, a, f)};
    if (name == "recip") return {compute('/', 1, a, f)};
    if (name == "add_tz") return {arithmetic('+', a, b, f, mlu200, "tz")};
    if (name == "maximum") return {std::isnan(a) ? b : (b > a ? b : a), either_zero};
    if (name == "minimum") return {std::isnan(a) ? b : (b < a ? b : a), either_zero};
    if (name == "floor") return {std::floor(a)};
    if (name == "ceil") return {std::ceil(a)};
    if (name == "sqrt") return approximate(std::sqrt(a), f);
    if (name == "rsqrt") return approximate(1 / std::sqrt(a), f);
    if (name == "hypot") return approximate(std::hypot(a, b), f);
    if (name == "tanh") return approximate(std::tanh(a), f);
    if (name == "pow2" || name == "log2") {
      const double exact = name == "pow2" ? std::exp2(a) : std::log2(a);
      const Wanted near = approximate(exact, f);
      const double power = name == "pow2" ? a : exact;
      return power == std::floor(power) && std::abs(power) < 14 ? Wanted{near.value} : near;
    }
    if (name.starts_with("gelu")) {
      const double inner = std::sqrt(2 / M_PI) * (a + 0.044715 * a * a * a);
      return approximate(a < -20 ? -0.0 : a * (1 + std::tanh(inner)) / 2, f, 1e-7);
    }
    if (name == "maxeq" || name == "nan_maximum")
      return {any_nan ? NAN : std::max(a, b), either_zero};
    if (name == "mineq" || name == "nan_minimum")
      return {any_nan ? NAN : std::min(a, b), either_zero};
    if (name == "eq") return truth(a == b);
    if (name == "ne") return truth(a != b);
    if (name == "lt") return truth(a < b);
    if (name == "le") return truth(a <= b);
    if (name == "gt") return truth(a > b);
    if (name == "ge") return truth(a >= b);
    if (name == "and") return truth(a != 0 && b != 0);
    if (name == "or") return truth(a != 0 || b != 0);
    if (name == "xor") return truth((a != 0) != (b != 0));
    if (name == "not") return truth(a == 0);
    if (name == "abs") return {std::abs(a)};
    if (name == "relu") return {a <= 0 ? 0 : a};
    if (name == "relun") return {any_nan ? NAN : std::min(std::max(a, 0.0), b), either_zero};
    if (name == "sign") return {std::isnan(a) ? a : (a > 0 ? 1 : (a < 0 ? -1 : 0))};
    if (name == "exp") return approximate(std::exp(a), f);
    if (name == "exp_less_0") return approximate(a > 0 ? 1 : std::exp(a), f);
    if (name == "log") return approximate(std::log(a), f);
    if (name == "sigmoid") return approximate(1 / (1 + std::exp(-a)), f);
    if (name == "sin") return approximate(std::sin(a), f, 1e-9);
    if (name == "cos") return approximate(std::cos(a), f, 1e-9);
    throw std::logic_error("no oracle for " + name);
  }

  void expect_element(const std::string& name, const Array& dst, const Array& a, const Array& b) {
    if (name == "second") return expect_bits(dst, bits(b));
    if (name == "band") return expect_bits(dst, bits(a) & bits(b));
    if (name == "bor") return expect_bits(dst, bits(a) | bits(b));
    if (name == "bxor") return expect_bits(dst, bits(a) ^ bits(b));
    if (name == "bnot") return expect_bits(dst, ~bits(a) & (~0U >> (32 - 8 * a.format.bytes)));
    const Wanted wanted = element(name, value(a), value(b), a.format);
    expect(dst, wanted.value, wanted.tolerance);
  }

  void test_map(const Builtin& builtin, int round, std::int64_t n, std::int64_t period) {
    const std::string name = operation_of(builtin);
    const bool cyclic = builtin.name.starts_with("__bang_cycle_");
    const bool scalar = builtin.b == Operand::scalar;
    const Array a = array(type_of(builtin), n + 4);
    const Array b = array(type_of(builtin), n);
    const Array dst = destination(round, type_of(builtin), n, a, b);
    for (std::int64_t i = 0; i < n; ++i) {
      expect_element(name, dst + i, a + i, b + (scalar ? 0 : (cyclic ? i % period : i)));
    }
    const std::int64_t second = scalar ? bits(b) : b.address;
    call_with(builtin, {{"dst", dst.address},
                        {"a", a.address},
                        {"src", a.address},
                        {"b", second},
                        {"value", second},
                        {"n", n},
                        {"m", period}});
  }

  void test_fusion(const Builtin& builtin, int round, std::int64_t n, std::int64_t period) {
    const std::map<char, char> signs{{'M', '*'}, {'A', '+'}, {'S', '-'}};
    const Array a = array(type_of(builtin), n + 4);
    const Array b = array(type_of(builtin), n);
    const Array c = array(type_of(builtin), n);
    const Array dst = destination(round, type_of(builtin), n, a, c);
    const bool b_scalar = builtin.b == Operand::scalar;
    const bool c_scalar = builtin.c == Operand::scalar;
    const int code = round % 8;
    const std::string_view letters = mlu::fusion_names.at(code);
    for (std::int64_t i = 0; i < n; ++i) {
      const double first = compute(signs.at(letters[1]), value(a + i),
                                   value(b + (b_scalar ? 0 : i % period)), a.format);
      expect(dst + i, compute(signs.at(letters[2]), first, value(c + (c_scalar ? 0 : i % period)),
                              a.format));
    }
    std::vector<std::int64_t> arguments{code,
                                        dst.address,
                                        a.address,
                                        b_scalar ? bits(b) : b.address,
                                        c_scalar ? bits(c) : c.address,
                                        n};
    if (!b_scalar || !c_scalar) arguments.push_back(period);
    call(builtin, arguments);
  }
};

TEST_P(Elementwise, EachEqualsTheOracle) {
  const std::vector<std::pair<int, int>> counts_and_periods{
      {512, 128}, {1, 1},   {333, 111}, {256, 256}, {35, 7},
      {0, 1},     {129, 3}, {384, 32},  {31, 31},   {640, 64}};
  for_each(mlu::Shape::map, [&](const Builtin& builtin) {
    if (builtin.op == mlu::Op::convert) return;
    int round = 0;
    for (const auto& [n, period] : counts_and_periods) {
      SCOPED_TRACE("count " + std::to_string(n));
      if (builtin.name == "__bang_fusion") {
        test_fusion(builtin, round, n, period);
      } else {
        test_map(builtin, round, n, period);
      }
      ++round;
    }
  });
}

TEST_P(Elementwise, FillsWriteTheValuesBits) {
  for_each(mlu::Shape::fill, [&](const Builtin& builtin) {
    if (builtin.name == "__bang_incseq" || builtin.name == "__bang_rand") return;
    for (const int n : {0, 1, 33, 128, 1001}) {
      const int segments = builtin.fields.size() == 7 ? 6 : (builtin.fields.size() == 5 ? 3 : 1);
      const Array dst = array(type_of(builtin), segments * (n + 5));
      const bool zero = builtin.name == "__bang_write_zero";
      const std::uint32_t pattern = zero ? 0 : dst.format.draw(random);
      for (int i = 0; i < n * segments; ++i) expect_bits(dst + (i + i / n * 5), pattern);
      std::vector<std::int64_t> arguments{dst.address, n};
      if (!zero) arguments.push_back(pattern);
      if (segments != 1) arguments.insert(arguments.end(), {(n + 5) * dst.format.bytes, 2});
      if (segments == 6) arguments.insert(arguments.end(), {3 * (n + 5) * dst.format.bytes, 1});
      call(builtin, arguments);
    }
  });
}

TEST_P(Elementwise, AtomicsUpdateTheTargetAndGiveTheOldValues) {
  for_each(mlu::Shape::atomic, [&](const Builtin& builtin) {
    for (const int count : {1, 45, 5000}) {
      const bool reduces = builtin.name.starts_with("__bang_atomic_reduce");
      const std::string op = builtin.name.substr(builtin.name.rfind('_') + 1);
      const std::map<std::string, std::string> like{
          {"add", "add"},  {"max", "maxeq"},   {"min", "mineq"}, {"and", "band"}, {"or", "bor"},
          {"xor", "bxor"}, {"exch", "second"}, {"inc", "inc"},   {"dec", "dec"}};
      const int n = builtin.family->signature.ends_with("int n") ? count : 1;
      const bool scalar = builtin.b == Operand::scalar;
      const Array target = array(type_of(builtin), n);
      const Array addend = array(type_of(builtin), n);
      const Array old = count == 45 ? addend : array(type_of(builtin), n);
      const Array next = array(type_of(builtin), n);
      for (int i = 0; i < n; ++i) {
        const Array b = addend + (scalar ? 0 : i);
        if (random() % 4 == 0) put(target + i, bits(b));
        if (!reduces) expect_bits(old + i, bits(target + i));
        if (op == "cas") {
          expect_bits(target + i, bits(bits(target + i) == bits(b) ? next + i : target + i));
        } else {
          expect_element(like.at(op), target + i, target + i, b);
        }
      }
      const std::int64_t b = scalar ? bits(addend) : addend.address;
      call_with(builtin, {{"old", old.address},
                          {"target", target.address},
                          {"b", b},
                          {"expected", b},
                          {"c", scalar ? bits(next) : next.address},
                          {"n", n}});
    }
  });
}

TEST_P(Elementwise, ComparisonsIntoBitsPutTheFirstLowest) {
  for_each(mlu::Shape::compare_to_bits, [&](const Builtin& builtin) {
    for (const int n : {1, 8, 61, 64, 1000}) {
      const Array a = array(type_of(builtin), n);
      const Array b = array(type_of(builtin), n);
      const Array dst = n == 64 ? a.as("uint8_t") : array("uint8_t", n);
      std::vector<std::uint32_t> bytes((n + 7) / 8);
      for (int i = 0; i < n; ++i) {
        const double holds =
            element(builtin.name.substr(7, 2), value(a + i), value(b + i), a.format).value;
        bytes[i / 8] += holds != 0 ? 1 << i % 8 : 0;
      }
      for (int i = 0; i < std::ssize(bytes); ++i) expect_bits(dst + i, bytes[i]);
      call(builtin, {dst.address, a.address, b.address, n});
    }
  });
}

INSTANTIATE_TEST_SUITE_P(Mlu, Elementwise, testing::ValuesIn(Rig::setups()), Rig::setup_name);

// The facts that the vendor's own MLU200 recipes force, and the meaning of rd.
TEST(MluOracle, KnowsThatMlu200IsNotIeee) {
  const Format single("float");
  const double all_ones = single.value(0xffffffff, true);
  EXPECT_EQ(single.bits(arithmetic('*', 0.0, -2.0, single, true)), 0U);
  EXPECT_EQ(single.bits(arithmetic('*', 0.0, -2.0, single, false)), 0x80000000);
  EXPECT_EQ(arithmetic('*', 0.0, all_ones, single, true), 0);
  EXPECT_EQ(single.bits(arithmetic('*', 1.0, all_ones, single, true)), 0xff7fffff);
  EXPECT_EQ(rounded('s', 2049, 0, Format("half"), "rd"), 2050);
  EXPECT_EQ(rounded('s', 2049, 0, Format("half"), "rn"), 2048);
  EXPECT_EQ(to_integer(-2.5, "rd"), -3);
  EXPECT_EQ(to_integer(2.75, "rd"), 3);
}

}  // namespace
}  // namespace presil::test
