// For the tests that run under `presil run`, once for each board's runtime.
#pragma once

#include <gmock/gmock.h>

#include <bit>
#include <string_view>

#include "fpga/common/fpga_common.h"

namespace paddle_mobile::test {

using framework::DDim;
using framework::LoDTensor;

inline constexpr std::string_view board = BOARD;
inline constexpr int64_t alignment = board.starts_with("v2") ? 32 : 16;

class OnBoard : public testing::Test {
 protected:
  OnBoard() {
    if constexpr (board != "cpu") fpga::open_device();
  }
};

// The compiler's conversions stand as the oracle.
inline half to_half(float value) { return std::bit_cast<half>(static_cast<_Float16>(value)); }
inline float to_float(half bits) { return static_cast<float>(std::bit_cast<_Float16>(bits)); }

inline auto refuses(const char* words) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(words));
}

}  // namespace paddle_mobile::test
