// The table behind sigmoid, tanh and softmax. The RTL's copy is generated from this one.
//
// It gives g(u) = 1 / (1 + e^u) for 0 <= u < 16 as one quartic for each unit interval. With t the
// 15 fraction bits of u:
//   p = c4;  p = c3 + (p*t >> 15);  p = c2 + (p*t >> 15);  p = c1 + (p*t >> 15)
//   g * 2^30 = (c0 + p*t) >> shift
#pragma once

#include <array>
#include <cstdint>

namespace presil::fpga::logistic {

inline constexpr int segments = 16;
inline constexpr int degree = 4;
inline constexpr int fraction_bits = 15;
inline constexpr int result_bits = 30;

struct Table {
  using Column = std::array<std::uint32_t, segments>;
  std::array<Column, degree + 1> coefficients;  // c0 is unsigned, the others two's complement
  Column shift;
};

namespace detail {

constexpr double exact(double u) {
  double sum = 1;
  double term = 1;
  for (int n = 1; n < 100; ++n) sum += term *= u / n;
  return 1 / (1 + sum);
}

// The quartic through five Chebyshev-Lobatto points. They include both ends, so that neighbouring
// segments meet and g(0) is exactly one half.
constexpr std::array<double, degree + 1> fit(int segment) {
  constexpr double inner = 0.14644660940672624;  // (1 - cos 45 degrees) / 2
  constexpr std::array<double, degree + 1> nodes{0, inner, 0.5, 1 - inner, 1};
  std::array<double, degree + 1> c{};
  for (int i = 0; i <= degree; ++i) c[i] = exact(segment + nodes[i]);
  for (int k = 1; k <= degree; ++k) {
    for (int i = degree; i >= k; --i) c[i] = (c[i] - c[i - 1]) / (nodes[i] - nodes[i - k]);
  }
  for (int k = degree - 1; k >= 0; --k) {
    for (int i = k; i < degree; ++i) c[i] -= nodes[k] * c[i + 1];
  }
  return c;
}

constexpr Table make_table() {
  Table table{};
  for (int segment = 0; segment < segments; ++segment) {
    const auto c = fit(segment);
    // Each segment has its own binary point, so the tail keeps its relative precision.
    int point = 32;
    while (c[0] * static_cast<double>(1ULL << (point + 1)) <= 0x1p31) ++point;
    table.shift[segment] = point - result_bits;
    for (int i = 0; i <= degree; ++i) {
      const double scaled = c[i] * static_cast<double>(1ULL << (point - (i ? fraction_bits : 0)));
      const double lost = i > 0 && i < degree ? 0.5 : 0;  // on average, by the shift before it
      const auto twice = static_cast<std::int64_t>(2 * (scaled + lost));
      table.coefficients[i][segment] = static_cast<std::uint32_t>(twice - twice / 2);
    }
  }
  return table;
}

}  // namespace detail

alignas(64) inline constexpr Table table = detail::make_table();

}  // namespace presil::fpga::logistic
