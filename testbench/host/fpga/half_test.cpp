// The host's fp16 converters, against the compiler's and against the original driver's.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <fstream>

#include "fpga/common/fpga_common.h"
#include "testbench/support/run.h"

namespace {

uint32_t narrow(uint32_t bits) {
  return static_cast<uint16_t>(paddle_mobile::fpga::fp32_2_fp16(std::bit_cast<float>(bits)));
}

uint32_t widen(uint32_t bits) {
  return std::bit_cast<uint32_t>(paddle_mobile::fpga::fp16_2_fp32(static_cast<int16_t>(bits)));
}

TEST(HostHalf, WidensEveryValueExactly) {
  for (uint32_t bits = 0; bits < 1 << 16; ++bits) {
    const auto expected = static_cast<float>(std::bit_cast<_Float16>(static_cast<uint16_t>(bits)));
    const uint32_t quiet = std::isnan(expected) ? 0x40'0000 : 0;
    ASSERT_EQ(widen(bits) | quiet, std::bit_cast<uint32_t>(expected)) << bits;
  }
}

TEST(HostHalf, NarrowsToNearestEvenAroundEveryBoundary) {
  for (uint32_t top = 0; top < 1 << 20; ++top) {
    for (const uint32_t bits : {(top << 12) - 1, top << 12, (top << 12) + 1}) {
      const auto expected = static_cast<_Float16>(std::bit_cast<float>(bits));
      ASSERT_EQ(narrow(bits), std::bit_cast<uint16_t>(expected)) << bits;
    }
  }
}

// The originals are right for a normal fp16 value, and for one that is just above it. Elsewhere v1
// and v2 truncate and lose signs, and KD has no range check.
TEST(HostHalf, AgreesWithTheOriginalsWhereTheyAreRight) {
  if (presil::test::conformance("recordings").empty()) GTEST_SKIP() << "no recordings";
  for (const bool kd : {false, true}) {
    std::ifstream file(
        presil::test::conformance(kd ? "recordings/fp16-kd.txt" : "recordings/fp16-v1-v2.txt"));
    int compared = 0;
    std::string function;
    for (uint32_t in = 0, out = 0; file >> function >> std::hex >> in >> out;) {
      const bool narrows = function == "fp32_2_fp16";
      const uint32_t exponent = narrows ? (in >> 23 & 0xFF) - 112 : in >> 10 & 0x1F;
      const bool normal = exponent >= 1 && exponent <= 30;
      if (narrows ? !normal || (in & 0x1000) != 0 : kd && !normal) continue;
      EXPECT_EQ(narrows ? narrow(in) : widen(in), out) << function << " " << std::hex << in;
      ++compared;
    }
    EXPECT_GT(compared, 50);
  }
}

}  // namespace
