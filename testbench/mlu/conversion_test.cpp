// Every conversion of vectors against the oracle. Its name alone says what it must do.
#include <algorithm>
#include <cmath>
#include <regex>

#include "testbench/mlu/rig.h"

namespace presil::test {
namespace {

using mlu::Builtin;

std::string type_named(const std::string& word) {
  static const std::map<std::string, std::string> types{
      {"float", "float"},     {"f32", "float"},     {"half", "half"},     {"f16", "half"},
      {"bf16", "bfloat16_t"}, {"int", "int32_t"},   {"s32", "int32_t"},   {"u32", "uint32_t"},
      {"short", "int16_t"},   {"fix16", "int16_t"}, {"s16", "int16_t"},   {"char", "int8_t"},
      {"fix8", "int8_t"},     {"s8", "int8_t"},     {"uchar", "uint8_t"}, {"u8", "uint8_t"}};
  return types.contains(word) ? types.at(word) : word + "_t";
}

class Conversions : public Rig {
 protected:
  void test(const Builtin& builtin, const std::smatch& name, int round, std::int64_t n) {
    const Array src = array(type_named(name[1]), 4 * n + 4);
    const Array dst = destination(round, type_named(name[2]), n, src, src + (n + 3) / 4 * 4);
    const bool scaled = builtin.family->signature.ends_with("position") &&
                        (src.format.is_real || dst.format.is_real);
    const int position = scaled ? std::array{0, 3, 0, -5, 127, -127}.at(round) : 0;
    const std::string rounding = name[3] == "rm" ? "rd" : name.str(3);
    for (std::int64_t i = 0; i < n; ++i) {
      const double x = value(src + i);
      if (dst.format.is_real) {
        expect(dst + i, arithmetic('s', x, position, dst.format, mlu200, rounding));
        continue;
      }
      const double limit = std::ldexp(1, dst.format.bytes * 8 - 1);
      const double whole = to_integer(std::ldexp(x, -position), rounding.empty() ? "tz" : rounding);
      expect(dst + i, std::isnan(x)          ? 0
                      : dst.format.is_signed ? std::clamp(whole, -limit, limit - 1)
                                             : std::clamp(whole, 0.0, 2 * limit - 1));
    }
    call_with(builtin, {{"dst", dst.address},
                        {"src", src.address},
                        {"n", n},
                        {"position", position},
                        {"position1", 0}});
  }
};

TEST_P(Conversions, EachEqualsTheOracle) {
  const std::regex form(
      "__(?:bang|cn_vector_cast)_([a-z]+(?:32|16|8)?)(?:2|_to_)([a-z]+(?:32|16|8)?)(?:_(..))?");
  for_each(mlu::Shape::map, [&](const Builtin& builtin) {
    if (builtin.op != mlu::Op::convert) return;
    std::smatch name;
    ASSERT_TRUE(std::regex_match(builtin.name, name, form));
    int round = 0;
    for (const int n : {512, 333, 1, 256, 35, 129}) test(builtin, name, round++, n);
  });
}

INSTANTIATE_TEST_SUITE_P(Mlu, Conversions, testing::ValuesIn(Rig::setups()), Rig::setup_name);

}  // namespace
}  // namespace presil::test
