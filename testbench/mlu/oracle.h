// MLU arithmetic from its definition, on MPFR. It shares no code with the vector unit.
#pragma once

#include <cstdint>
#include <random>
#include <string>

namespace presil::test {

// An element type, by its name in C.
struct Format {
  explicit Format(const std::string& name);

  int bytes;
  bool is_real;
  bool is_signed;
  int fraction_bits;  // of a real type

  // Exact. With `mlu200`, infinities and NaN count as the largest finite value of their sign.
  [[nodiscard]] double value(std::uint32_t bits, bool mlu200 = false) const;
  [[nodiscard]] double largest() const;
  // The distance between neighbouring values near x.
  [[nodiscard]] double spacing(double x) const;
  // Of a value that the format holds exactly; integers wrap.
  [[nodiscard]] std::uint32_t bits(double value) const;

  // Any bits, an edge value, or a small number: those give ties and equal operands.
  std::uint32_t draw(std::mt19937& random) const;
};

// `a op b` for + - * /, or a * 2^b for 's', rounded once to the real format. The rounding is one of
// tz, oz, up, dn, rd and rn.
double rounded(char op, double a, double b, const Format& format, const std::string& rounding);

// The same with the generation's own rules for rounding, zero and overflow.
double arithmetic(char op, double a, double b, const Format& format, bool mlu200,
                  const std::string& rounding = "");

double to_integer(double x, const std::string& rounding);

}  // namespace presil::test
