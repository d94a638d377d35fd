// Runs convolution and pooling commands through the packed registers of v2-int8.
#include <bit>

#include "handshake.h"
#include "layer_commands.h"
#include "operands.h"
#include "packed_pooling.h"
#include "settings.h"
#include "tiling.h"

namespace paddle_mobile::fpga {
namespace {

enum Register : uint32_t {
  CONV_CMD = 0xC00,
  CONV_PADDING = 0xC08,
  CONV_BLOCK = 0xC10,
  CONV_WINDOW = 0xC18,
  CONV_FILTER_SIZE = 0xC20,
  CONV_RESULT_ROW = 0xC28,
  CONV_TRANSPOSED = 0xC30,
  CONV_RESULT = 0xC38,
  CONV_BIAS_SCALE = 0xC40,
  CONV_FILTER = 0xC48,
  CONV_IMAGE = 0xC50,
  CONV_PASS = 0xC58,
  CONV_BLOCK_LENGTH = 0xC60,
};

Field address(const Place& place) { return {31, 0, place.physical, "a physical address"}; }

Settings conv_settings(const ConvCommand& command) {
  constexpr uint64_t with_relu = 1;
  constexpr uint64_t with_bias = 2;
  const Geometry& shape = command.shape;
  const Axis& y = shape.y;
  const Axis& x = shape.x;
  const FilterSet& filters = command.filters;
  if (filters.groups != 1) fail("the int8 convolution has no groups");
  const bool relu = relu_or_nothing(command.activation, "int8 convolution");
  const Tiling tiling = tiling_of(command);
  const uint64_t earlier_passes = divide_up(y.output(), parallel_rows) - 1;
  return {
      {CONV_PADDING, pack({{63, 45, y.input + y.pad, "the image's last row"},
                           {44, 34, y.pad, "the top padding"},
                           {33, 17, shape.pitch() + shape.left_pad(), "the end of a row"},
                           {16, 0, shape.left_pad(), "the left padding"}})},
      {CONV_BLOCK, pack({{63, 50, tiling.last_windows, "the windows in the last block"},
                         {49, 39, tiling.windows, "the windows in a block"},
                         {38, 20, tiling.block_step, "the step between blocks"},
                         {19, 0, shape.left_pad(), "the left padding"}})},
      {CONV_WINDOW, pack({{63, 50, y.stride, "the vertical stride"},
                          {49, 30, shape.window_step(), "the window's step"},
                          {29, 10, x.window * shape.channels, "the window's row"},
                          {9, 5, y.window, "the window's height"},
                          {4, 0, x.window, "the window's width"}})},
      {CONV_FILTER_SIZE,
       pack({{63, 42, filters.filters, "the number of filters"},
             {41, 26, filters.padded_filters() / filter_unit, "the sets of filters"},
             {25, 16, static_cast<uint64_t>(tiling.filter_threshold),
              "the FIFO threshold for so long a filter"},
             {15, 0, filters.padded_elements(), "a filter's length"}})},
      {CONV_RESULT_ROW,
       pack({{63, 54, tiling.output_threshold, "the output's FIFO threshold"},
             {53, 50, y.output() - earlier_passes * parallel_rows, "the rows in the last pass"},
             {49, 39, earlier_passes, "the number of passes"},
             {38, 35, tiling.output_slack, "the padding of an output row"},
             {34, 16, shape.output_pitch(), "the output's row pitch"},
             {15, 0, x.output(), "the output's width"}})},
      {CONV_TRANSPOSED, 0},
      {CONV_RESULT, pack({{63, 43, parallel_rows * shape.output_pitch() / 32, "a pass's output"},
                          {42, 32, y.output(), "the output's height"},
                          address(command.output)})},
      {CONV_BIAS_SCALE, pack({{63, 48, filters.padded_elements(), "a filter's length"},
                              {47, 32, filters.biases() / 4, "the length of the biases"},
                              address(command.bias_scale)})},
      {CONV_FILTER,
       pack({{63, 32, filters.bytes(), "the filters' size"}, address(command.filter)})},
      {CONV_IMAGE, pack({{63, 43, shape.pitch(), "the image's row pitch"},
                         {42, 32, y.input, "the image's height"},
                         address(command.input)})},
      {CONV_PASS, pack({{63, 46, y.pad, "the top padding"},
                        {45, 23, tiling.pass_step, "the step between passes"},
                        {22, 0, static_cast<uint64_t>(tiling.first_pass_step),
                         "the step of two strides less the top padding"}})},
      {CONV_BLOCK_LENGTH, pack({{63, 48, tiling.blocks, "the number of blocks"},
                                {47, 24, tiling.words, "a block's length"},
                                {23, 0, tiling.last_words, "the last block's length"}})},
      {CONV_CMD, relu ? with_bias | with_relu : with_bias},
  };
}

Settings pool_settings(const PoolCommand& command) {
  constexpr uint64_t start_average = 4;
  constexpr uint64_t start_max = 8;
  constexpr uint64_t unit_constants = 0x0101;  // those of the add
  const Geometry& shape = command.shape;
  const Axis& y = shape.y;
  const Axis& x = shape.x;
  const float factor = command.average ? fp16_2_fp32(command.factor) : 1.0F;
  return {
      {POOLING_IMAGES, pack({address(command.input)})},
      {POOLING_RESULT,
       pack({{63, 32, shape.output_pitch(), "the output's row pitch"}, address(command.output)})},
      {POOLING_WINDOW, pack({{55, 48, y.window - 1, "the window's last row"},
                             {47, 40, y.window, "the window's height"},
                             {39, 32, x.window - 1, "the window's last column"},
                             {31, 24, y.stride, "the vertical stride"},
                             {23, 16, y.pad, "the top padding"},
                             {15, 0, y.input + y.pad, "the image's last row"}})},
      {POOLING_SIZE, pack({{63, 32, y.span(y.output()), "the rows read"},
                           {31, 16, x.output() - 1, "the output's last column"},
                           {15, 0, y.output() - 1, "the output's last row"}})},
      {POOLING_CHANNELS, pack({{15, 0, shape.channels, "the number of channels"}})},
      {POOLING_ROW, pack({{63, 32, shape.input().row + shape.left_pad(), "the end of a row"},
                          {31, 0, shape.pitch(), "the image's row pitch"}})},
      {POOLING_ROW_STEP, pack({{63, 32, shape.pitch() * y.stride, "the step between rows"},
                               {31, 0, shape.pitch() * y.pad, "the top padding"}})},
      {POOLING_FACTORS, halves(unit_constants, std::bit_cast<uint32_t>(factor))},
      {POOLING_COLUMN_STEP, halves(shape.window_step(), shape.left_pad())},
      {POOLING_CMD, command.average ? start_average : start_max},
  };
}

// These engines neither read the activation register nor report a scale.
void send(const Settings& settings, uint64_t interrupt, const char* engine) {
  const Engines engines;
  settle(engines);
  engines.read(INTERRUPT);
  engines.write(SCALE_PARAMETER, 0);
  write(engines, settings);
  await(engines, interrupt, engine);
}

}  // namespace

void check_limits(const ConvCommand& command) { conv_settings(command); }

void run(const ConvCommand& command) { send(conv_settings(command), conv_done, "convolution"); }

void run(const PoolCommand& command) { send(pool_settings(command), pooling_done, "pooling"); }

void run(const DepthwiseCommand& /*command*/) { require_depthwise_engine(); }

}  // namespace paddle_mobile::fpga
