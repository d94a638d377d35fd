// The board that this copy of the library is built for.
#pragma once

#include <cstddef>
#include <sstream>

#include "common/types.h"

namespace paddle_mobile::fpga {

enum class Board { none, v1, v2, v2_int8, kd };

#if defined(PADDLE_MOBILE_FPGA_KD)
inline constexpr Board board = Board::kd;
#elif defined(PADDLE_MOBILE_FPGA_INT8)
inline constexpr Board board = Board::v2_int8;
#elif defined(PADDLE_MOBILE_FPGA_V2)
inline constexpr Board board = Board::v2;
#elif defined(PADDLE_MOBILE_FPGA_V1)
inline constexpr Board board = Board::v1;
#else
inline constexpr Board board = Board::none;
#endif

// On these a tensor's scale[0] comes from calibration, and is its largest magnitude.
inline constexpr bool calibrated = board == Board::v2 || board == Board::v2_int8;

// The type of the feature maps that the convolution, pooling and depthwise engines read and write.
inline constexpr kTypeId_t map_type = board == Board::v2_int8 ? kTypeId_t::int8 : kTypeId_t::fp16;

constexpr size_t divide_up(size_t count, size_t unit) { return (count + unit - 1) / unit; }
constexpr size_t align(size_t count, size_t unit) { return divide_up(count, unit) * unit; }

template <typename... Parts>
[[noreturn, gnu::cold]] void fail(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw Error(message.str());
}

}  // namespace paddle_mobile::fpga
