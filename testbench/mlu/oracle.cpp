#include "testbench/mlu/oracle.h"

#include <mpfr.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace presil::test {
namespace {

int largest_exponent(const Format& format) { return format.fraction_bits == 10 ? 15 : 127; }
int least_exponent(const Format& format) {
  return 1 - largest_exponent(format) - format.fraction_bits;
}
std::uint32_t sign_bit(const Format& format) { return 1U << (format.bytes * 8 - 1); }
std::uint32_t infinity_bits(const Format& format) {
  return sign_bit(format) - (1U << format.fraction_bits);
}

void round_to_integer(mpfr_t x, const std::string& rounding) {
  if (rounding == "tz") mpfr_trunc(x, x);
  if (rounding == "oz") mpfr_rint(x, x, MPFR_RNDA);
  if (rounding == "up") mpfr_ceil(x, x);
  if (rounding == "dn") mpfr_floor(x, x);
  if (rounding == "rd") mpfr_round(x, x);
  if (rounding == "rn") mpfr_roundeven(x, x);
}

}  // namespace

Format::Format(const std::string& name)
    : bytes(name == "float" || name.ends_with("32_t")  ? 4
            : name == "half" || name.ends_with("16_t") ? 2
                                                       : 1),
      is_real(name == "float" || name == "half" || name == "bfloat16_t"),
      is_signed(name[0] != 'u'),
      fraction_bits(bytes == 4 ? 23 : (name == "half" ? 10 : 7)) {}

double Format::largest() const {
  return std::ldexp(2 - std::ldexp(1, -fraction_bits), largest_exponent(*this));
}

double Format::spacing(double x) const {
  const int exponent = x == 0 ? -1000 : std::ilogb(x) - fraction_bits;
  return std::ldexp(1, std::max(exponent, least_exponent(*this)));
}

double Format::value(std::uint32_t bits, bool mlu200) const {
  const bool negative = is_signed && (bits & sign_bit(*this)) != 0;
  if (!is_real) return bits - (negative ? std::ldexp(1, bytes * 8) : 0);
  const std::uint32_t rest = bits & (sign_bit(*this) - 1);
  const std::uint32_t one = 1U << fraction_bits;
  const int exponent = static_cast<int>(rest / one);
  double size = exponent == 0 ? std::ldexp(rest, least_exponent(*this))
                              : std::ldexp(one + rest % one, least_exponent(*this) + exponent - 1);
  if (rest >= infinity_bits(*this)) size = rest == infinity_bits(*this) ? INFINITY : NAN;
  if (rest >= infinity_bits(*this) && mlu200) size = largest();
  return negative ? -size : size;
}

std::uint32_t Format::bits(double value) const {
  if (!is_real) return static_cast<std::int64_t>(value) & (2 * sign_bit(*this) - 1);
  const std::uint32_t sign = std::signbit(value) ? sign_bit(*this) : 0;
  if (!std::isfinite(value)) return sign | infinity_bits(*this) | (std::isnan(value) ? 1 : 0);
  const double step = spacing(value);
  const std::uint32_t binades = std::ilogb(step) - least_exponent(*this);
  return sign | ((binades << fraction_bits) + static_cast<std::uint32_t>(std::abs(value) / step));
}

std::uint32_t Format::draw(std::mt19937& random) const {
  const std::uint32_t all = 2 * sign_bit(*this) - 1;
  const std::uint32_t sign = random() % 2 == 0 ? 0 : sign_bit(*this);
  const std::uint32_t kind = random() % 8;
  if (kind < 2) return random() & all;
  if (!is_real) {
    if (kind == 2) return (sign + random() % 3 - 1) & all;
    return kind < 5 ? ((random() & all) >> (random() % (bytes * 8)))
                    : bits(static_cast<double>(random() % 7) - 3);
  }
  const std::uint32_t one = 1U << fraction_bits;
  const std::uint32_t infinity = infinity_bits(*this);
  const std::array<std::uint32_t, 10> edges{
      0, 0, 1, 3, one - 1, one, infinity - 1, infinity, infinity + 1, all >> 1};
  if (kind == 2) return sign | edges.at(random() % edges.size());
  if (kind == 3) return sign | bits(static_cast<double>(random() % 12) / 2);
  // Near 1, with only the first few bits of the fraction or with all.
  const std::uint32_t fraction =
      random() % one & (all << (kind < 6 ? 0 : random() % fraction_bits));
  return sign | (bits(std::ldexp(1, static_cast<int>(random() % 14) - 6)) + fraction);
}

double rounded(char op, double a, double b, const Format& format, const std::string& rounding) {
  MPFR_DECL_INIT(x, 512);  // holds any sum or product exactly
  mpfr_set_d(x, a, MPFR_RNDN);
  if (op == '+') mpfr_add_d(x, x, b, MPFR_RNDN);
  if (op == '-') mpfr_sub_d(x, x, b, MPFR_RNDN);
  if (op == '*') mpfr_mul_d(x, x, b, MPFR_RNDN);
  if (op == '/') mpfr_div_d(x, x, b, MPFR_RNDN);
  if (op == 's') mpfr_mul_2si(x, x, static_cast<long>(b), MPFR_RNDN);
  if (mpfr_regular_p(x) == 0) return mpfr_get_d(x, MPFR_RNDN);

  const double step = format.spacing(mpfr_get_d(x, MPFR_RNDZ));
  mpfr_div_d(x, x, step, MPFR_RNDN);
  round_to_integer(x, rounding);
  const double result = mpfr_get_d(x, MPFR_RNDN) * step;
  if (std::abs(result) <= format.largest()) return result;
  const bool inward = rounding == "tz" || rounding == (result > 0 ? "dn" : "up");
  return std::copysign(inward ? format.largest() : INFINITY, result);
}

double arithmetic(char op, double a, double b, const Format& format, bool mlu200,
                  const std::string& rounding) {
  const std::string mode = !rounding.empty() ? rounding : (mlu200 ? "rd" : "rn");
  const double result = rounded(op, a, b, format, mode);
  if (!mlu200) return result;
  if (std::isnan(result)) return -format.largest();
  const bool exactly_zero = op == '+'   ? a == -b
                            : op == '-' ? a == b
                                        : a == 0 || (op == '*' && b == 0);
  if (exactly_zero && op != 's') return 0;
  return std::clamp(result, -format.largest(), format.largest());
}

double to_integer(double x, const std::string& rounding) {
  MPFR_DECL_INIT(exact, 64);
  mpfr_set_d(exact, x, MPFR_RNDN);
  round_to_integer(exact, rounding);
  return mpfr_get_d(exact, MPFR_RNDN);
}

}  // namespace presil::test
