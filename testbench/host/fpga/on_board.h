// For the tests that run under `presil run`, once for each board's runtime.
#pragma once

#include <gmock/gmock.h>

#include <bit>
#include <string_view>
#include <vector>

#include "fpga/common/fpga_common.h"

namespace paddle_mobile::test {

using framework::DDim;
using framework::LoDTensor;

inline constexpr std::string_view board = BOARD;
inline constexpr bool int8_board = board == "v2-int8";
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

// The tensor's values without their row padding.
inline std::vector<float> fetch(const LoDTensor& tensor) {
  const DDim& dims = tensor.dims();
  const int64_t row = dims[1] * dims[3];
  const int64_t pitch = (row + alignment - 1) / alignment * alignment;
  fpga::fpga_invalidate(tensor.data(tensor.type()),
                        dims[0] * dims[2] * pitch * SizeOfType(tensor.type()));
  std::vector<float> values(tensor.numel());
  for (int64_t i = 0; i < tensor.numel(); ++i) {
    const int64_t at = i / row * pitch + i % row;
    values[i] = tensor.type() == kTypeId_t::int8 ? static_cast<float>(tensor.data<int8_t>()[at])
                                                 : to_float(tensor.data<half>()[at]);
  }
  return values;
}

inline auto refuses(const char* words) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(words));
}

}  // namespace paddle_mobile::test
