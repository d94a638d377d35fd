// Runs convolution, pooling and depthwise commands through the registers of v1 and v2.
#include <bit>

#include "handshake.h"
#include "layer_commands.h"
#include "settings.h"
#include "tiling.h"

namespace paddle_mobile::fpga {
namespace {

enum Register : uint32_t {
  POOLING_CMD = 0x800,
  POOLING_IMAGE_BASE_ADDR = 0x808,
  POOLING_RESULT_BASE_ADDR = 0x810,
  POOLING_IMAGE_PIXEL = 0x818,
  POOLING_WINDOW_SIZE = 0x820,
  POOLING_RESULT_PIXEL = 0x828,
  POOLING_PAD_PIXEL = 0x830,
  POOLING_STEP_PIXEL = 0x838,
  POOLING_CHANNEL_NUMBER = 0x840,
  POOLING_IMAGE_AMOUNT_PER_ROW = 0x848,
  POOLING_IMAGE_ONE_PAD_PER_ROW = 0x850,
  POOLING_IMAGE_TWO_PAD_PER_ROW = 0x858,
  POOLING_IMAGE_ROW_MUL_WINDOW_HEIGHT = 0x860,
  POOLING_IMAGE_ROW_MUL_PAD_HEIGHT = 0x868,
  POOLING_IMAGE_ROW_MUL_STEP_HEIGHT = 0x870,
  POOLING_RESULT_AMOUNT_ALIGN_32 = 0x878,
  POOLING_RESULT_AMOUNT_ALIGN_64 = 0x880,
  POOLING_IMAGE_CALCU_HEIGHT = 0x888,
  POOLING_MODE_RECIPROCAL = 0x890,
  POOLING_IMAGE_PADLEFT_SKIPWINDOW = 0x898,
  CONV_CMD = 0xC00,
  CONV_IMAGE_BASE_ADDR = 0xC08,
  CONV_FILTER_BASE_ADDR = 0xC10,
  CONV_SB_BASE_ADDR = 0xC18,
  CONV_RESULT_BASE_ADDR = 0xC20,
  CONV_IMAGE_PIXEL = 0xC28,
  CONV_FILTER_PIXEL = 0xC30,
  CONV_RESULT_PIXEL = 0xC38,
  CONV_PAD_PIXEL = 0xC40,
  CONV_STEP_PIXEL = 0xC48,
  CONV_GROUP_NUMBER = 0xC50,
  CONV_FILTER_NUMBER = 0xC58,
  CONV_CHANNEL_NUMBER = 0xC60,
  CONV_FILTER_PER_GROUP = 0xC68,
  CONV_CHANNEL_PER_GROUP = 0xC70,
  CONV_IMAGE_AMOUNT_PER_ROW = 0xC78,
  CONV_IMAGE_ONE_PAD_PER_ROW = 0xC80,
  CONV_FILTER_AMOUNT_ALL = 0xC90,
  CONV_RESULT_AMOUNT_PER_ROW = 0xC98,
  CONV_BLOCK_AMOUNT_PER_ROW = 0xCA8,
  CONV_FILTER_PAD_WIDTH_MUL_CH = 0xCB0,
  CONV_IMAGE_AMOUNT_PER_ROW_MUL_WIN_F = 0xCB8,
  CONV_IMAGE_AMOUNT_PER_ROW_MUL_WIN = 0xCC0,
  CONV_IMAGE_BLOCK_NUM = 0xCC8,
  CONV_IMAGE_BLOCK_LEN = 0xCD0,
  CONV_IMAGE_BLOCK_LEN_LAST = 0xCD8,
  CONV_IMAGE_WIN_CNT = 0xCE0,
  CONV_IMAGE_WIN_CNT_LAST = 0xCE8,
  CONV_RES_ROW_DATA_ALIGN4_PAD = 0xCF8,
  CONV_PROG_FULL_CNT = 0xD08,
  CONV_POST_PROG_FULL_CNT = 0xD10,
  CONV_TRANSPOSED = 0xD18,
  CONV_FPGA_BIAS_SCALE_LEN = 0xD20,
  CONV_IMAGE_SCALE = 0xD28,
  CONV_FILTER_SCALE = 0xD30,
  DWCONV_CMD = 0xE00,
  DWCONV_FILTER_BASE_ADDR = 0xE08,
  DWCONV_FILTER_SHAPE = 0xE10,
  DWCONV_FILTER_N_ALIGN = 0xE18,
  DWCONV_FILTER_SUBNUMBER = 0xE20,
};

// The halves are the other way round from those of SCALE_PARAMETER.
uint64_t scale_pair(const float* scale) {
  return halves(std::bit_cast<uint32_t>(scale[1]), std::bit_cast<uint32_t>(scale[0]));
}

// A negative value is sent as 32 bits of two's complement.
uint64_t low_word(int64_t value) { return static_cast<uint32_t>(value); }

Settings conv_settings(const ConvCommand& command) {
  constexpr uint64_t with_bias = 2;
  const Geometry& shape = command.shape;
  const Axis& y = shape.y;
  const Axis& x = shape.x;
  const FilterSet& filters = command.filters;
  const Tiling tiling = tiling_of(command);
  return {
      {CONV_IMAGE_PIXEL, halves(x.input, y.input)},
      {CONV_FILTER_PIXEL, halves(x.window, y.window)},
      {CONV_RESULT_PIXEL, pack({{63, 32, x.output(), "the output's width"},
                                {31, 26, y.output() % parallel_rows, "the rows left over"},
                                {25, 16, y.output() / parallel_rows, "the number of passes"},
                                {15, 0, y.output(), "the output's height"}})},
      {CONV_PAD_PIXEL, halves(x.pad, y.pad)},
      {CONV_STEP_PIXEL, halves(x.stride, y.stride)},
      {CONV_GROUP_NUMBER, filters.groups},
      {CONV_FILTER_NUMBER, filters.filters},
      {CONV_CHANNEL_NUMBER, shape.channels},
      {CONV_IMAGE_SCALE, scale_pair(command.input_scale)},
      {CONV_FILTER_SCALE, scale_pair(command.filter_scale)},
      {CONV_IMAGE_BASE_ADDR, command.input.physical},
      {CONV_FILTER_BASE_ADDR, command.filter.physical},
      {CONV_SB_BASE_ADDR, command.bias_scale.physical},
      {CONV_RESULT_BASE_ADDR, command.output.physical},
      {CONV_FILTER_PER_GROUP, filters.per_group()},
      {CONV_CHANNEL_PER_GROUP, shape.channels / filters.groups},
      {CONV_IMAGE_AMOUNT_PER_ROW, shape.pitch()},
      {CONV_IMAGE_ONE_PAD_PER_ROW, shape.pitch() + shape.left_pad()},
      {CONV_FILTER_AMOUNT_ALL, filters.padded_elements()},
      {CONV_RESULT_AMOUNT_PER_ROW, shape.output_pitch()},
      {CONV_BLOCK_AMOUNT_PER_ROW, tiling.block_step},
      {CONV_FILTER_PAD_WIDTH_MUL_CH, shape.left_pad()},
      {CONV_IMAGE_AMOUNT_PER_ROW_MUL_WIN_F, low_word(tiling.first_pass_step)},
      {CONV_IMAGE_AMOUNT_PER_ROW_MUL_WIN, tiling.pass_step},
      {CONV_IMAGE_BLOCK_NUM, tiling.blocks},
      {CONV_IMAGE_BLOCK_LEN, tiling.words},
      {CONV_IMAGE_BLOCK_LEN_LAST, tiling.last_words},
      {CONV_IMAGE_WIN_CNT, tiling.windows},
      {CONV_IMAGE_WIN_CNT_LAST, tiling.last_windows},
      {CONV_RES_ROW_DATA_ALIGN4_PAD, tiling.output_slack},
      {CONV_PROG_FULL_CNT, low_word(tiling.filter_threshold)},
      {CONV_POST_PROG_FULL_CNT, tiling.output_threshold},
      {CONV_TRANSPOSED, 0},
      {CONV_FPGA_BIAS_SCALE_LEN, filters.biases() / 4},
      {CONV_CMD, with_bias},
  };
}

// Pooling and depthwise convolution share these two parts of the pooling block.
Settings pooling_addresses(const LayerCommand& command) {
  return {{POOLING_IMAGE_BASE_ADDR, command.input.physical},
          {POOLING_RESULT_BASE_ADDR, command.output.physical}};
}

Settings pooling_geometry(const Geometry& shape) {
  constexpr uint64_t unit = 16;  // two registers keep v1's alignment on v2
  const Axis& y = shape.y;
  const Axis& x = shape.x;
  return {
      {POOLING_IMAGE_PIXEL, halves(x.input, y.input)},
      {POOLING_WINDOW_SIZE, halves(x.window, y.window)},
      {POOLING_RESULT_PIXEL, halves(x.output(), y.output())},
      {POOLING_PAD_PIXEL, halves(x.pad, y.pad)},
      {POOLING_STEP_PIXEL, halves(x.stride, y.stride)},
      {POOLING_CHANNEL_NUMBER, shape.channels},
      {POOLING_IMAGE_AMOUNT_PER_ROW, shape.pitch()},
      {POOLING_IMAGE_ONE_PAD_PER_ROW, align(shape.input().row, unit) + shape.left_pad()},
      {POOLING_IMAGE_TWO_PAD_PER_ROW, row_pitch(shape.input().row + 2 * shape.left_pad())},
      {POOLING_IMAGE_ROW_MUL_WINDOW_HEIGHT, shape.pitch() * y.window},
      {POOLING_IMAGE_ROW_MUL_PAD_HEIGHT, shape.pitch() * y.pad},
      {POOLING_IMAGE_ROW_MUL_STEP_HEIGHT, shape.pitch() * y.stride},
      {POOLING_RESULT_AMOUNT_ALIGN_32, align(shape.output().row, unit)},
      {POOLING_RESULT_AMOUNT_ALIGN_64, shape.output_pitch()},
      {POOLING_IMAGE_CALCU_HEIGHT, y.span(y.output())},
      {POOLING_IMAGE_PADLEFT_SKIPWINDOW, pack({{63, 32, shape.window_step(), "the window's step"},
                                               {31, 0, shape.left_pad(), "the left padding"}})},
  };
}

Settings depthwise_filter(const DepthwiseCommand& command) {
  constexpr uint64_t sub_convolutions = 1;
  const uint64_t pixel = row_pitch(command.shape.channels);
  const uint64_t row = pixel * command.shape.x.window;
  const uint64_t whole = row * command.shape.y.window;
  return {{DWCONV_FILTER_BASE_ADDR, halves(command.bias.physical, command.filter.physical)},
          {DWCONV_FILTER_SHAPE, halves(whole, row)},
          {DWCONV_FILTER_SUBNUMBER, halves(sub_convolutions, whole)},
          {DWCONV_FILTER_N_ALIGN, pixel}};
}

void send(const LayerCommand& command, std::initializer_list<Settings> parts, uint64_t interrupt,
          const char* engine) {
  const Engines engines;
  settle(engines);
  begin(engines, command.activation);
  for (const Settings& part : parts) write(engines, part);
  await(engines, interrupt, engine);
  end(engines, command.output_scale);
}

}  // namespace

void check_limits(const ConvCommand& command) { conv_settings(command); }

void run(const ConvCommand& command) {
  send(command, {conv_settings(command)}, conv_done, "convolution");
}

void run(const PoolCommand& command) {
  const uint64_t mode = command.average ? 1 << 16 : 0;
  const Settings start{{POOLING_MODE_RECIPROCAL, mode | static_cast<uint16_t>(command.factor)},
                       {POOLING_CMD, 0}};
  send(command, {pooling_addresses(command), pooling_geometry(command.shape), start}, pooling_done,
       "pooling");
}

void run(const DepthwiseCommand& command) {
  const Settings start{{DWCONV_CMD, 0}};
  send(command,
       {pooling_addresses(command), depthwise_filter(command), pooling_geometry(command.shape),
        start},
       pooling_done, "depthwise convolution");
}

}  // namespace paddle_mobile::fpga
