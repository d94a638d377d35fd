// Runs the bypass and the add through the registers of v1, v2 and v2-int8.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <utility>

#include "board.h"
#include "commands.h"
#include "handshake.h"
#include "operands.h"
#include "packed_pooling.h"

namespace paddle_mobile::fpga {
namespace {

enum Register : uint32_t {
  CONVERT_CMD = 0x400,
  CONVERT_SRC_ADDR = 0x408,
  CONVERT_DST_ADDR = 0x410,
  CONVERT_LENGTH = 0x418,
  CONVERT_WR_LENGTH = 0x420,
  EW_CMD = 0xF00,
  EW_IMAGE0_BASE_ADDR = 0xF08,
  EW_IMAGE1_BASE_ADDR = 0xF10,
  EW_RESULT_BASE_ADDR = 0xF18,
  EW_DATA_LEN = 0xF20,
  EW_COEFFICIENT = 0xF28,
  EW_IMAGE_PIXEL = 0xF30,
  EW_IMAGE_AMOUNT_PER_ROW = 0xF38,
};

constexpr int no_such_conversion = -14;

// The shape register has 16 bits each for width and height. Parts share the running scale.
void add_fp16(const Engines& engines, const AddCommand& command) {
  constexpr uint64_t largest = 0xFFFF;
  const ImageInputArgs& shape = command.image0;
  const uint64_t row = uint64_t{shape.channels} * shape.width;
  const uint64_t pitch = row_pitch(row);
  const uint64_t columns = shape.width > largest
                               ? halves(row, 1 << 16)
                               : halves(shape.channels, uint64_t{shape.width} << 16);
  begin(engines, command.output.activation);
  for (uint64_t done = 0; done < shape.height && row > 0; done += largest) {
    const uint64_t rows = std::min(shape.height - done, largest);
    const uint64_t skip = done * pitch * sizeof(half);
    engines.write(EW_IMAGE0_BASE_ADDR, command.x.physical + skip);
    engines.write(EW_IMAGE1_BASE_ADDR, command.y.physical + skip);
    engines.write(EW_DATA_LEN, row * rows);
    engines.write(EW_IMAGE_PIXEL, columns | rows);
    engines.write(EW_IMAGE_AMOUNT_PER_ROW, pitch);
    engines.write(EW_RESULT_BASE_ADDR, command.out.physical + skip);
    engines.write(EW_COEFFICIENT, halves(command.const0, command.const1));
    engines.write(EW_CMD, 0);
    await(engines, pooling_done, "add");
  }
  end(engines, command.output.scale_address);
}

uint64_t int8_factors(const AddCommand& command) {
  const float* x_scale = command.image0.scale_address;
  const float* y_scale = command.image1.scale_address;
  const float* out_scale = command.output.scale_address;
  if (x_scale == nullptr || out_scale == nullptr || !std::isfinite(*x_scale / *out_scale)) {
    fail("the int8 add needs scale[0] of x and of the output, which must not be 0");
  }
  if (y_scale != nullptr && *y_scale != *x_scale) {
    fail("the int8 add engine has one scale for both inputs, but they have ", *x_scale, " and ",
         *y_scale, "; use ElementwiseAddKernel");
  }
  for (const uint32_t constant : {command.const0, command.const1}) {
    if (!std::in_range<int8_t>(static_cast<int32_t>(constant))) {
      fail("the int8 add's constants are integers from -128 to 127, not ", constant);
    }
  }
  return halves((command.const1 & 0xFF) << 8 | (command.const0 & 0xFF),
                std::bit_cast<uint32_t>(*x_scale / *out_scale));
}

// The pooling block adds: a window 2 high and 1 wide, over rows that alternate between x and y.
// It sees no padding, so a shape that its fields cannot hold is cut into others of the same bytes.
void add_int8(const Engines& engines, const AddCommand& command) {
  constexpr uint64_t longest_row = 1 << 21;
  constexpr uint64_t max_rows = 0x7FFF;
  constexpr uint64_t channels = 32;
  constexpr uint64_t window = 0x0001'0200'0200'0000;
  const bool relu = relu_or_nothing(command.output.activation, "int8 add");
  const uint64_t factors = int8_factors(command);
  const uint64_t image_pitch = row_pitch(uint64_t{command.image0.channels} * command.image0.width);
  const uint64_t bytes = image_pitch * command.image0.height;
  engines.read(INTERRUPT);
  for (uint64_t done = 0; done < bytes;) {
    const uint64_t pitch = std::min({image_pitch, longest_row, bytes - done});
    const uint64_t rows = std::min((bytes - done) / pitch, max_rows);
    engines.write(SCALE_PARAMETER, 0);
    engines.write(POOLING_IMAGES, halves(command.y.physical + done, command.x.physical + done));
    engines.write(POOLING_RESULT, halves(pitch, command.out.physical + done));
    engines.write(POOLING_WINDOW, window | 2 * rows);
    engines.write(POOLING_SIZE, halves(2 * rows, (pitch / channels - 1) << 16 | (rows - 1)));
    engines.write(POOLING_CHANNELS, channels);
    engines.write(POOLING_ROW, halves(pitch, pitch));
    engines.write(POOLING_ROW_STEP, halves(2 * pitch, 0));
    engines.write(POOLING_FACTORS, factors);
    engines.write(POOLING_COLUMN_STEP, halves(channels, 0));
    engines.write(POOLING_FILTER, 0);
    engines.write(POOLING_CMD, relu ? 0x102 : 0x2);
    await(engines, pooling_done, "add");
    done += rows * pitch;
  }
}

}  // namespace

int run(const BypassCommand& command) {
  const BypassArgs& args = command.args;
  const bool from_int8 = args.input_data_type == DATA_TYPE_INT8;
  const bool int8_sigmoid =
      board == Board::v2_int8 && args.output.activation.activation_type == SIGMOID;
  if (from_int8 && args.output_data_type != (int8_sigmoid ? DATA_TYPE_INT8 : DATA_TYPE_FP16)) {
    fail("the bypass converts int8 to ", int8_sigmoid ? "int8 under a sigmoid" : "fp16",
         " and to nothing else");
  }
  const Engines engines;
  settle(engines);
  engines.read(INTERRUPT);
  if (!from_int8 && args.output_data_type == DATA_TYPE_INT8) {
    std::fputs("PerformBypass: the bypass cannot convert fp16 or fp32 to int8\n", stderr);
    return no_such_conversion;
  }
  begin(engines, args.output.activation);
  engines.write(CONVERT_SRC_ADDR, command.source.physical);
  engines.write(CONVERT_DST_ADDR, command.destination.physical);
  engines.write(CONVERT_LENGTH, command.elements);
  if (board == Board::v2_int8) engines.write(CONVERT_WR_LENGTH, command.elements);
  engines.write(CONVERT_CMD, from_int8 ? 4 : 2 * args.input_data_type + args.output_data_type);
  await(engines, bypass_done, "bypass");
  end(engines, args.output.scale_address);
  return 0;
}

void run(const AddCommand& command) {
  const Engines engines;
  settle(engines);
  (board == Board::v2_int8 ? add_int8 : add_fp16)(engines, command);
}

}  // namespace paddle_mobile::fpga
