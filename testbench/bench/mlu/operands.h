// The data of the benchmarks' kernels, on the host and on the device.
#pragma once

#include <cnrt.h>

#include <array>
#include <bit>
#include <random>
#include <string_view>

#include "testbench/bench/mlu/cases.h"

namespace presil::bench {

#define NAME(name, ...) #name,
inline constexpr std::array matrix_names{MATRIX_CASES(NAME)};
inline constexpr std::array vector_names{VECTOR_CASES(NAME)};
#undef NAME
#define CALL(name, call) std::string_view(#call),
inline constexpr std::array vector_calls{VECTOR_CASES(CALL)};
#undef CALL

struct Operands {
  alignas(4096) std::array<float, all_floats> host{};
  alignas(4096) std::array<float, 2 * operand_floats> host_gdram{};
  float* device = nullptr;
  float* gdram = nullptr;

  // a and b are from 0.5 to 4, read as floats or as halves. Half of c is zero.
  Operands() {
    std::mt19937 random(1);
    for (int i = 0; i < 3 * operand_floats; ++i) {
      const std::uint32_t bits = (0x3f00 + random() % 0x180) << 16 | (0x3800 + random() % 0xc00);
      if (i < 2 * operand_floats || random() % 2 == 0) host.at(i) = std::bit_cast<float>(bits);
    }
    for (int i = 5 * operand_floats; i < all_floats; ++i) {
      host.at(i) = std::bit_cast<float>(static_cast<std::uint32_t>(random() % operand_floats & -4));
    }
    CNRT_CHECK(cnrtMalloc(reinterpret_cast<void**>(&device), sizeof host));
    CNRT_CHECK(cnrtMalloc(reinterpret_cast<void**>(&gdram), sizeof host_gdram));
    CNRT_CHECK(cnrtMemcpy(device, host.data(), sizeof host, cnrtMemcpyHostToDev));
    CNRT_CHECK(cnrtMemset(gdram, 0, sizeof host_gdram));
  }
  Operands(const Operands&) = delete;
  ~Operands() {
    cnrtSyncDevice();
    cnrtFree(device);
    cnrtFree(gdram);
  }
};

}  // namespace presil::bench
