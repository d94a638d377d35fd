// The arithmetic against MPFR, on every SIMD target that this machine can run.
#include "models/fpga/math/arithmetic.h"

#include <gtest/gtest.h>
#include <xmmintrin.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "models/base/simd/dispatch.h"
#include "sim/board/stimulus/job.h"
#include "testbench/models/fpga/oracle.h"
#include "util/os/files.h"

namespace presil::fpga::test {
namespace {

using namespace stimulus;

using enum Activation;
using Elements = std::vector<std::uint32_t>;

// While it lives, the arithmetic uses this instruction set.
struct SimdTarget {
  SimdTarget(std::int64_t target) : name(hwy::TargetName(target)) {
    simd::current_target() = target;
  }
  ~SimdTarget() { simd::current_target() = simd::supported_targets().front(); }
  const char* name;
};

Elements every(Type type) {
  Elements all(type == Type::int8 ? 256 : 65536);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

Elements random_elements(Random& random, Type type, std::size_t count) {
  Elements made(count);
  for (std::uint32_t& bits : made) bits = random_element(random, type);
  return made;
}

// Every narrow value. For fp32: each fp16 value, each tie between two, their neighbours, and more.
Elements inputs_of(Type type) {
  if (type != Type::fp32) return every(type);
  Random random(1);
  Elements made = random_elements(random, type, 50'000);
  for (std::uint32_t half = 0; half < 0x7C00; ++half) {
    const double value = oracle::decode(Type::fp16, half);
    const double next = half == 0x7BFF ? 65536 : oracle::decode(Type::fp16, half + 1);
    const std::uint32_t sign = half / 2 % 2 << 31;
    const std::uint32_t tie = oracle::encode(type, (value + next) / 2) | sign;
    made.insert(made.end(), {oracle::encode(type, value) | sign, tie - 1, tie, tie + 1});
  }
  return made;
}

std::vector<std::byte> pack(const Elements& elements, Type type, std::size_t skew) {
  std::vector<std::byte> bytes(skew + elements.size() * size_of(type));
  for (std::size_t i = 0; i < elements.size(); ++i) {
    std::memcpy(&bytes[skew + i * size_of(type)], &elements[i], size_of(type));
  }
  return bytes;
}

// The output, once all targets have agreed on it and on its largest magnitude, and have left the
// padding and the bytes after the end alone. Padding comes back as 0.
Elements on_every_target(const Function& f, const Elements& x, const Elements& y, Rows rows,
                         std::size_t skew = 0) {
  const ModeInfo& mode = info(f.mode);
  const auto x_bytes = pack(x, mode.input, skew);
  const auto y_bytes = pack(y, mode.input, skew);
  const unsigned size = size_of(mode.output);
  const std::vector<std::byte> blank(skew + x.size() * size + 64, std::byte{0x5A});
  std::vector<std::byte> first;
  std::uint32_t largest = 0;
  for (const SimdTarget target : simd::supported_targets()) {
    std::vector<std::byte> out = blank;
    const std::uint32_t found =
        compute(f, rows, x_bytes.data() + skew, y_bytes.data() + skew, out.data() + skew);
    if (first.empty()) first = out, largest = found;
    EXPECT_TRUE(out == first && found == largest) << target.name << " differs";
  }

  Elements result(x.size());
  double expected = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (i % rows.pitch >= rows.width) continue;
    std::memcpy(&result[i], &first[skew + i * size], size);
    std::memset(&first[skew + i * size], 0x5A, size);
    expected = std::fmax(expected, std::abs(oracle::decode(mode.output, result[i])));
  }
  EXPECT_TRUE(first == blank) << "a byte outside the rows was written";
  EXPECT_EQ(largest, oracle::encode(Type::fp32, expected));
  return result;
}

// The bounds that docs/engines.md states.
double allowed_error(const Function& f, double ideal) {
  const Type output = info(f.mode).output;
  const double table = std::max(std::abs(ideal) * 0x1p-11, 0x1p-23);
  if (output == Type::fp32) return table;
  if (output == Type::int8) return 0.51;
  const double places = f.mode == Mode::fp16_to_fp16 && f.activation != softmax ? 1 : 1.2;
  const double last_place = std::ldexp(1.0, std::max(std::ilogb(ideal), -14) - 10);
  return std::abs(ideal) < 0x1p-23 ? 0x1p-23 : places * last_place;
}

void check(const Function& f, const Elements& x, const Elements& y, Rows rows, size_t skew = 0) {
  SCOPED_TRACE((Job{f, rows}));
  const Elements result = on_every_target(f, x, y, rows, skew);
  const Type output = info(f.mode).output;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (i % rows.pitch >= rows.width) continue;
    if (f.activation <= leaky_relu) {
      ASSERT_EQ(result[i], oracle::exact(f, x[i], y[i])) << std::hex << x[i] << ", " << y[i];
      continue;
    }
    const double other = f.activation == softmax ? oracle::argument(f, x[i ^ 1], y[i ^ 1]) : 0;
    const double ideal = oracle::ideal(f.activation, oracle::argument(f, x[i], y[i]), other);
    if (std::isnan(ideal)) {
      ASSERT_EQ(result[i], output == Type::int8 ? 0 : oracle::encode(output, NAN));
    } else {
      ASSERT_NEAR(oracle::decode(output, result[i]), output == Type::int8 ? 127 * ideal : ideal,
                  allowed_error(f, ideal))
          << std::hex << x[i] << ", " << y[i];
    }
  }
}

void check(const Function& f, const Elements& x, const Elements& y) {
  check(f, x, y, {x.size(), x.size(), 1});
}

TEST(Arithmetic, UsesTheWidestVectorsThatTheMachineHas) {
  const std::string info = read_file("/proc/cpuinfo");
  const auto has = [&](const char* flag) { return info.find(flag) != std::string::npos; };
  EXPECT_EQ(simd::current_target(), has(" avx512bw") ? HWY_AVX3
                                    : has(" avx2")   ? HWY_AVX2
                                                     : HWY_SSSE3);
}

TEST(Arithmetic, EveryNarrowInputAndRoundingBoundaryWithEveryActivation) {
  Random random(2);
  for (const Function& f : functions_of(Interface::v2)) {
    Elements x = inputs_of(info(f.mode).input);
    std::ranges::shuffle(x, random);
    check(f, x, random_elements(random, info(f.mode).input, x.size()));
  }
}

TEST(Arithmetic, SpecialSlopes) {
  Random random(3);
  for (const std::uint16_t slope : {0x0000, 0x8000, 0x0001, 0xBC00, 0x7BFF, 0x7C00, 0xFD01}) {
    for (const Mode mode : {Mode::fp16_to_fp16, Mode::fp32_to_fp32}) {
      const Elements x = random_elements(random, info(mode).input, 20'000);
      check({mode, leaky_relu, slope}, x, x);
    }
  }
}

TEST(Arithmetic, EveryInt8PairOfTheAdd) {
  Elements x = every(Type::fp16);
  Elements y = x;
  for (std::size_t i = 0; i < x.size(); ++i) x[i] &= 0xFF, y[i] >>= 8;
  for (const float q : {0.5F, 1.0F, 0.1F, 0x1.fffffep-2F, 1.0F / 6, -0.3F, 1e30F, INFINITY, NAN}) {
    check({Mode::add_int8, none, 0, 1, 1, std::bit_cast<std::uint32_t>(q)}, x, y);
  }
  check({Mode::add_int8, leaky_relu, 0, 0x80, 0x80, 0x3B7F'0000}, x, y);
  for (const float q : {0.99F, 1.01F, 3.0F, 127.0F, -1e9F}) {
    check({Mode::add_int8, none, 0, 0x80, 0x80, std::bit_cast<std::uint32_t>(q)}, x, y);
    check({Mode::add_int8, none, 0, 0x7F, 0x80, std::bit_cast<std::uint32_t>(q)}, x, y);
  }
}

TEST(Arithmetic, Int8SigmoidAtManySteps) {
  for (std::uint32_t step = 0; step < 0x10000; step += 0x80) {
    check({Mode::int8_sigmoid, sigmoid, std::uint16_t(step)}, every(Type::int8), every(Type::int8));
  }
}

TEST(Arithmetic, RandomShapesConstantsAndAlignments) {
  Random random(4);
  for (int i = 0; i < 1500; ++i) {
    const Job job = random_job(random, i % 3 == 0 ? Interface::v2_int8 : Interface::v2, 1, 6000);
    const Type type = info(job.function.mode).input;
    const Elements x = random_elements(random, type, job.elements());
    check(job.function, x, random_elements(random, type, x.size()), job.rows, job.x % 64);
    if (HasFailure()) return;
  }
}

// Such outputs take another path. Each row alone takes the path that the oracle has checked.
TEST(Arithmetic, OutputsLargeEnoughToBypassTheCache) {
  Random random(9);
  std::vector<std::byte> x(24 << 20);
  fill_random(random, Type::fp16, x);
  for (std::size_t m = 0; m < modes.size(); ++m) {
    const Function f{Mode(m), Mode(m) == Mode::int8_sigmoid ? sigmoid : none,
                     0x2800,  0x3C01,
                     0x3802,  0x3E80'0000};
    const std::size_t in = size_of(modes[m].input);
    const std::size_t out = size_of(modes[m].output);
    for (const Rows rows : {Rows{1085, 1088, 5000}, Rows{1087, 1087, 5000}}) {
      std::vector<std::byte> expected(rows.count * rows.pitch * out + 128, std::byte{0x5A});
      std::vector<std::byte> found = expected;
      const std::size_t skew = rows.pitch == rows.width ? 4 : 0;
      const std::size_t gap = -reinterpret_cast<std::uintptr_t>(found.data()) % 64 + skew;
      std::uint32_t largest = 0;
      for (std::size_t at = 0; at < rows.count * rows.pitch; at += rows.pitch) {
        largest = std::max(largest, compute(f, {rows.width, rows.width, 1}, &x[at * in],
                                            &x[at * in + 4], &expected[gap + at * out]));
      }
      for (const SimdTarget target : simd::supported_targets()) {
        std::memset(found.data(), 0x5A, found.size());
        EXPECT_EQ(compute(f, rows, x.data(), &x[4], &found[gap]), largest);
        EXPECT_EQ(std::memcmp(found.data(), expected.data(), found.size()), 0)
            << (Job{f, rows}) << " on " << target.name;
      }
    }
  }
}

TEST(Arithmetic, ScaleRegister) {
  Random random(5);
  EXPECT_EQ(scale_register(0), 0x7F80'0000);
  for (int i = 0; i < 20'000; ++i) {
    const std::uint32_t m = std::min(random_element(random, Type::fp32) << 1 >> 1, 0x7F80'0000U);
    ASSERT_EQ(scale_register(m), oracle::scale(m)) << std::hex << m;
  }
}

TEST(Arithmetic, IgnoresAndKeepsTheCallersFloatingPointMode) {
  Random random(6);
  const Function f{Mode::fp32_to_fp32, leaky_relu, 0x3555};
  const auto x = pack(random_elements(random, Type::fp32, 4000), Type::fp32, 0);
  const auto results = [&] {
    std::vector<std::byte> out(x.size());
    compute(f, {4000, 4000, 1}, x.data(), nullptr, out.data());
    return std::tuple(out, scale_register(0x0012'3456), scale_register(0));
  };
  const auto expected = results();
  const unsigned usual = _mm_getcsr();
  const unsigned odd = _MM_FLUSH_ZERO_ON | _MM_ROUND_UP | 0x40;  // and every exception traps
  _mm_setcsr(odd);
  const auto found = results();
  const unsigned after = _mm_getcsr();
  _mm_setcsr(usual);
  EXPECT_EQ(after, odd);
  EXPECT_TRUE(found == expected);
}

}  // namespace
}  // namespace presil::fpga::test
