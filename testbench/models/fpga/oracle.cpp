#include "testbench/models/fpga/oracle.h"

#include <mpfr.h>

#include <algorithm>
#include <cmath>

namespace presil::fpga::oracle {
namespace {

struct Format {
  int fraction_bits;
  int bias;
};

Format format_of(Type type) { return type == Type::fp16 ? Format{10, 15} : Format{23, 127}; }

// Wide enough that sums and products of fp32 values are exact.
class Real {
 public:
  explicit Real(double value, mpfr_prec_t precision = 320) {
    mpfr_init2(value_, precision);
    mpfr_set_d(value_, value, MPFR_RNDN);
  }
  Real(const Real&) = delete;
  Real& operator=(const Real&) = delete;
  ~Real() { mpfr_clear(value_); }
  operator mpfr_ptr() { return value_; }  // NOLINT(google-explicit-constructor)

 private:
  mpfr_t value_;
};

using Binary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

double in_fp32(Binary operation, double a, double b) {
  Real result(0);
  operation(result, Real(a), Real(b), MPFR_RNDN);
  return mpfr_get_flt(result, MPFR_RNDN);
}

std::uint32_t add_int8(const Function& f, std::uint32_t x, std::uint32_t y) {
  const double sum = decode(Type::int8, f.const0) * decode(Type::int8, x) +
                     decode(Type::int8, f.const1) * decode(Type::int8, y);
  const double t = in_fp32(mpfr_mul, decode(Type::fp32, f.quantizer), sum);
  if (std::isnan(t)) return 0;
  const double lowest = f.activation == Activation::none ? -127 : 0;
  return static_cast<int>(std::clamp(std::round(t), lowest, 127.0)) & 0xFF;
}

std::uint32_t convert_nan(const ModeInfo& mode, std::uint32_t x) {
  if (mode.input == mode.output) return x;
  if (mode.input == Type::fp16) return (x >> 15) << 31 | 0x7FC0'0000 | (x & 0x3FF) << 13;
  return (x >> 31) << 15 | 0x7E00 | (x >> 13 & 0x3FF);
}

}  // namespace

double decode(Type type, std::uint32_t bits) {
  if (type == Type::int8) return static_cast<int>((bits & 0xFF) ^ 0x80) - 128;
  const auto [fraction_bits, bias] = format_of(type);
  const int top = 2 * bias + 1;
  const int exponent = static_cast<int>(bits >> fraction_bits) & top;
  const std::uint32_t fraction = bits & ((1U << fraction_bits) - 1);
  const double sign = (bits >> fraction_bits & (top + 1)) != 0 ? -1 : 1;
  if (exponent == top) return fraction == 0 ? sign * HUGE_VAL : NAN;
  const double significand = exponent == 0 ? 2 * fraction : fraction + (1U << fraction_bits);
  return sign * std::ldexp(significand, exponent - bias - fraction_bits);
}

std::uint32_t encode(Type type, double value) {
  const auto [fraction_bits, bias] = format_of(type);
  const std::uint64_t infinity = std::uint64_t(2 * bias + 1) << fraction_bits;
  if (std::isnan(value)) return infinity | 1U << (fraction_bits - 1);
  const std::uint32_t sign = std::signbit(value) ? (2U * bias + 2) << fraction_bits : 0;
  if (value == 0 || std::isinf(value)) return sign | (value == 0 ? 0 : infinity);
  const int exponent = std::max(std::ilogb(value), 1 - bias);
  const std::uint64_t steps =
      mpfr_get_ui(Real(std::ldexp(std::abs(value), fraction_bits - exponent), 53), MPFR_RNDN);
  return sign | std::min((std::uint64_t(exponent + bias - 1) << fraction_bits) + steps, infinity);
}

double argument(const Function& f, std::uint32_t x, std::uint32_t y) {
  const auto half = [](std::uint32_t bits) { return decode(Type::fp16, bits); };
  if (f.mode == Mode::int8_sigmoid) return decode(Type::int8, x) * half(f.slope);
  if (f.mode != Mode::add_fp16) return decode(info(f.mode).input, x);
  return in_fp32(mpfr_add, half(f.const0) * half(x), half(f.const1) * half(y));
}

std::uint32_t exact(const Function& f, std::uint32_t x, std::uint32_t y) {
  if (f.mode == Mode::add_int8) return add_int8(f, x, y);
  const ModeInfo& mode = info(f.mode);
  double v = argument(f, x, y);
  if (f.activation == Activation::none) {
    if (mode.inputs == 1 && std::isnan(v)) return convert_nan(mode, x);
  } else if (v < 0) {
    const double slope = decode(Type::fp16, f.slope);
    v = slope == 0 ? 0 : in_fp32(mpfr_mul, slope, v);
  }
  return encode(mode.output, v);
}

double ideal(Activation activation, double argument, double other) {
  Real v(activation == Activation::softmax ? in_fp32(mpfr_sub, argument, other) : argument, 53);
  // Beyond this MPFR takes long, and the result is the same to far below the last place of fp16.
  if (mpfr_cmpabs_ui(v, 100) > 0) mpfr_set_si(v, mpfr_cmp_si(v, 0) > 0 ? 100 : -100, MPFR_RNDN);
  if (activation == Activation::tanh) {
    mpfr_tanh(v, v, MPFR_RNDN);
    return mpfr_get_d(v, MPFR_RNDN);
  }
  mpfr_neg(v, v, MPFR_RNDN);
  mpfr_exp(v, v, MPFR_RNDN);
  return 1 / (1 + mpfr_get_d(v, MPFR_RNDN));
}

std::uint64_t scale(std::uint32_t magnitude) {
  const double m = decode(Type::fp32, magnitude);
  return std::uint64_t{encode(Type::fp32, in_fp32(mpfr_div, m, 127))} << 32 |
         encode(Type::fp32, in_fp32(mpfr_div, 127, m));
}

}  // namespace presil::fpga::oracle
