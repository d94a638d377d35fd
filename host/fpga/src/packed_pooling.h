// The pooling block of v2-int8, which also adds.
#pragma once

#include <cstdint>

namespace paddle_mobile::fpga {

enum PackedPoolingRegister : uint32_t {
  POOLING_CMD = 0x800,
  POOLING_IMAGES = 0x808,
  POOLING_RESULT = 0x810,
  POOLING_WINDOW = 0x818,
  POOLING_SIZE = 0x820,
  POOLING_CHANNELS = 0x828,
  POOLING_ROW = 0x830,
  POOLING_ROW_STEP = 0x838,
  POOLING_FACTORS = 0x840,
  POOLING_COLUMN_STEP = 0x848,
  POOLING_FILTER = 0x858,
};

}  // namespace paddle_mobile::fpga
