// What the driver writes for a layer. All of it is documented by the driver's code.
#include <algorithm>
#include <bit>

#include "models/fpga/layers/command.h"

namespace presil::fpga {
namespace {

using Fields = std::vector<FieldValue>;

constexpr std::uint64_t low_half = 0xFFFF'FFFF;  // the driver computes these in 32 bits

std::uint64_t bits_of(float value) { return std::bit_cast<std::uint32_t>(value); }

// len(b): the words of the image buffer that one row of a block takes.
std::uint64_t block_length(const Layer& layer, std::uint64_t windows) {
  const std::uint64_t word_elements = layer.type == Type::int8 ? 32 : 16;
  const std::uint64_t columns = layer.width.window + (windows - 1) * layer.width.stride;
  return round_up(columns * layer.channels, layer.row_alignment) / word_elements + 1;
}

// What the two kinds of convolution engine have in common.
struct Derived {
  Derived(const Layer& layer, Tiling tiling) {
    const std::uint64_t width = layer.width.outputs();
    left = layer.width.padding * layer.channels;
    blocks = round_up(width, tiling.block_windows) / tiling.block_windows;
    last_windows = width - (blocks - 1) * tiling.block_windows;
    length = block_length(layer, tiling.block_windows);
    last_length = block_length(layer, last_windows);
    block_step = layer.width.stride * tiling.block_windows * layer.channels;
    pass_step = layer.pitch() * tiling.pass_rows * layer.height.stride;
    first_pass_step = (pass_step - layer.pitch() * layer.height.padding) & low_half;
    output_padding = (layer.output_pitch() - layer.output_row()) / 8;
    table_quads = layer.groups * layer.group_table_floats() / 8;
    filter_threshold = (1024 / (layer.padded_depth() / 8) - 1) & low_half;
    if (filter_threshold == 511) filter_threshold = 510;
    result_threshold = std::max<std::uint64_t>(512 / (round_up(layer.filters, 4) / 2), 2) - 2;
  }

  std::uint64_t left, blocks, last_windows, length, last_length, block_step, pass_step,
      first_pass_step, output_padding, table_quads, filter_threshold, result_threshold;
};

Fields fp16_convolution(const LayerCommand& command, Tiling tiling) {
  const Layer& layer = command.layer;
  const Derived derived(layer, tiling);
  const std::uint64_t height = layer.height.outputs();
  return {
      {"CONV_IMAGE_PIXEL.width", layer.width.size, "W"},
      {"CONV_IMAGE_PIXEL.height", layer.height.size, "H"},
      {"CONV_FILTER_PIXEL.width", layer.width.window, "kw"},
      {"CONV_FILTER_PIXEL.height", layer.height.window, "kh"},
      {"CONV_RESULT_PIXEL.width", layer.width.outputs(), "Wo = (W + 2 pw - kw) / sw + 1"},
      {"CONV_RESULT_PIXEL.height", height, "Ho = (H + 2 ph - kh) / sh + 1"},
      {"CONV_RESULT_PIXEL.passes", height / tiling.pass_rows, "Ho / P"},
      {"CONV_RESULT_PIXEL.last_rows", height % tiling.pass_rows, "Ho mod P"},
      {"CONV_PAD_PIXEL.width", layer.width.padding, "pw"},
      {"CONV_PAD_PIXEL.height", layer.height.padding, "ph"},
      {"CONV_STEP_PIXEL.width", layer.width.stride, "sw"},
      {"CONV_STEP_PIXEL.height", layer.height.stride, "sh"},
      {"CONV_GROUP_NUMBER.groups", layer.groups, "G"},
      {"CONV_FILTER_NUMBER.filters", layer.filters, "N"},
      {"CONV_CHANNEL_NUMBER.channels", layer.channels, "C"},
      {"CONV_IMAGE_SCALE.scale0", bits_of(layer.image_scale.step), "M / 127"},
      {"CONV_IMAGE_SCALE.scale1", bits_of(layer.image_scale.gain), "127 / M"},
      {"CONV_FILTER_SCALE.scale0", bits_of(layer.filter_scale.step), "M / 127"},
      {"CONV_FILTER_SCALE.scale1", bits_of(layer.filter_scale.gain), "127 / M"},
      {"CONV_IMAGE_BASE_ADDR.address", command.image, "the image"},
      {"CONV_FILTER_BASE_ADDR.address", command.filters, "the filters"},
      {"CONV_SB_BASE_ADDR.address", command.table, "the table"},
      {"CONV_RESULT_BASE_ADDR.address", command.output, "the output"},
      {"CONV_FILTER_PER_GROUP.filters", layer.group_filters(), "N / G"},
      {"CONV_CHANNEL_PER_GROUP.channels", layer.group_channels(), "C / G"},
      {"CONV_IMAGE_AMOUNT_PER_ROW.pitch", layer.pitch(), "R = alignA(W C)"},
      {"CONV_IMAGE_ONE_PAD_PER_ROW.elements", layer.pitch() + derived.left, "R + pw C"},
      {"CONV_FILTER_AMOUNT_ALL.elements", layer.padded_depth(), "K = align16(kh kw C / G)"},
      {"CONV_RESULT_AMOUNT_PER_ROW.pitch", layer.output_pitch(), "Ro = alignA(Wo N)"},
      {"CONV_BLOCK_WINDOWS.windows", tiling.block_windows, "b, as in CONV_BLOCK_STEP"},
      {"CONV_BLOCK_STEP.elements", derived.block_step, "sw b C"},
      {"CONV_LEFT_PADDING.elements", derived.left, "pw C"},
      {"CONV_FIRST_PASS_STEP.elements", derived.first_pass_step, "R (P sh - ph)"},
      {"CONV_PASS_STEP.elements", derived.pass_step, "R P sh"},
      {"CONV_BLOCKS.blocks", derived.blocks, "Wo / b, rounded up"},
      {"CONV_BLOCK_LENGTH.length", derived.length, "len(b)"},
      {"CONV_LAST_BLOCK_LENGTH.length", derived.last_length, "len of the last block"},
      {"CONV_LAST_BLOCK_WINDOWS.windows", derived.last_windows,
       "what the other blocks leave of Wo"},
      {"CONV_RESULT_PADDING.eighths", derived.output_padding, "(Ro - Wo N) / 8"},
      {"CONV_FILTER_THRESHOLD.level", derived.filter_threshold, "from K"},
      {"CONV_RESULT_THRESHOLD.level", derived.result_threshold, "from N"},
      {"CONV_TRANSPOSED.settings", 0, "not transposed"},
      {"CONV_TABLE_LENGTH.quads", derived.table_quads, "G align8(N / G) / 4"},
      {"CONV_CMD.bias", 1, "as in every convolution"},
      {"CONV_CMD.relu", 0, "ReLU is set in ACTIVATION"},
  };
}

Fields int8_convolution(const LayerCommand& command, Tiling tiling) {
  const Layer& layer = command.layer;
  const Derived derived(layer, tiling);
  const std::uint64_t height = layer.height.outputs();
  const std::uint64_t last_pass = (height - 1) / tiling.pass_rows;
  // A value that is too wide spills into the field above, so the lower fields come first.
  return {
      {"CONV_REG0.left", derived.left, "pw C"},
      {"CONV_REG0.right", layer.pitch() + derived.left, "R + pw C"},
      {"CONV_REG0.top", layer.height.padding, "ph"},
      {"CONV_REG0.bottom", layer.height.size + layer.height.padding, "H + ph"},
      {"CONV_REG1.left", derived.left, "pw C"},
      {"CONV_REG1.block_step", derived.block_step, "sw b C"},
      {"CONV_REG1.windows", tiling.block_windows, "b, as in block_step"},
      {"CONV_REG1.last_windows", derived.last_windows, "what the other blocks leave of Wo"},
      {"CONV_REG2.width", layer.width.window, "kw"},
      {"CONV_REG2.height", layer.height.window, "kh"},
      {"CONV_REG2.window_row", layer.width.window * layer.channels, "kw C"},
      {"CONV_REG2.column_step", layer.width.stride * layer.channels, "sw C"},
      {"CONV_REG2.stride", layer.height.stride, "sh"},
      {"CONV_REG3.depth", layer.padded_depth(), "K = align16(kh kw C)"},
      {"CONV_REG3.threshold", derived.filter_threshold, "from K"},
      {"CONV_REG3.sets", round_up(layer.filters, filter_count_unit) / filter_count_unit,
       "align32(N) / 32"},
      {"CONV_REG3.filters", layer.filters, "N"},
      {"CONV_REG4.width", layer.width.outputs(), "Wo = (W + 2 pw - kw) / sw + 1"},
      {"CONV_REG4.pitch", layer.output_pitch(), "Ro = align32(Wo N)"},
      {"CONV_REG4.padding", derived.output_padding, "(Ro - Wo N) / 8"},
      {"CONV_REG4.last_pass", last_pass, "(Ho - 1) / 2"},
      {"CONV_REG4.last_rows", height - last_pass * tiling.pass_rows, "2 - Ho mod 2"},
      {"CONV_REG4.threshold", derived.result_threshold, "from N"},
      {"CONV_REG5.transposed", 0, "not transposed"},
      {"CONV_REG6.address", command.output, "the output"},
      {"CONV_REG6.height", height, "Ho = (H + 2 ph - kh) / sh + 1"},
      {"CONV_REG6.pass_step", tiling.pass_rows * layer.output_pitch() / 32, "2 Ro / 32"},
      {"CONV_REG7.address", command.table, "the table"},
      {"CONV_REG7.quads", derived.table_quads, "align8(N) / 4"},
      {"CONV_REG7.depth", layer.padded_depth(), "K = align16(kh kw C)"},
      {"CONV_REG8.address", command.filters, "the filters"},
      {"CONV_REG8.bytes", layer.group_filter_bytes(), "K align32(N)"},
      {"CONV_REG9.address", command.image, "the image"},
      {"CONV_REG9.height", layer.height.size, "H"},
      {"CONV_REG9.pitch", layer.pitch(), "R = align32(W C)"},
      {"CONV_REG10.first_pass_step", derived.first_pass_step, "(2 sh - ph) R"},
      {"CONV_REG10.pass_step", derived.pass_step, "2 sh R"},
      {"CONV_REG10.top", layer.height.padding, "ph"},
      {"CONV_REG11.last_length", derived.last_length, "len of the last block"},
      {"CONV_REG11.length", derived.length, "len(b)"},
      {"CONV_REG11.blocks", derived.blocks, "Wo / b, rounded up"},
      {"CONV_CMD.bias", 1, "as in every convolution"},
      {"CONV_CMD.relu", layer.activation != Activation::none ? 1U : 0U, "ReLU"},
  };
}

std::uint64_t rows_read(const Axis& height) {
  return height.window + (height.outputs() - 1) * height.stride;
}

Fields fp16_windows(const LayerCommand& command) {
  const Layer& layer = command.layer;
  const std::uint64_t left = layer.width.padding * layer.channels;
  const std::uint64_t pitch = layer.pitch();
  Fields fields{
      {"POOLING_IMAGE_BASE_ADDR.address", command.image, "the image"},
      {"POOLING_RESULT_BASE_ADDR.address", command.output, "the output"},
      {"POOLING_IMAGE_PIXEL.width", layer.width.size, "W"},
      {"POOLING_IMAGE_PIXEL.height", layer.height.size, "H"},
      {"POOLING_WINDOW_SIZE.width", layer.width.window, "kw"},
      {"POOLING_WINDOW_SIZE.height", layer.height.window, "kh"},
      {"POOLING_RESULT_PIXEL.width", layer.width.outputs(), "Wo = (W + 2 pw - kw) / sw + 1"},
      {"POOLING_RESULT_PIXEL.height", layer.height.outputs(), "Ho = (H + 2 ph - kh) / sh + 1"},
      {"POOLING_PAD_PIXEL.width", layer.width.padding, "pw"},
      {"POOLING_PAD_PIXEL.height", layer.height.padding, "ph"},
      {"POOLING_STEP_PIXEL.width", layer.width.stride, "sw"},
      {"POOLING_STEP_PIXEL.height", layer.height.stride, "sh"},
      {"POOLING_CHANNEL_NUMBER.channels", layer.channels, "C"},
      {"POOLING_IMAGE_AMOUNT_PER_ROW.pitch", pitch, "R = alignA(W C)"},
      {"POOLING_IMAGE_ONE_PAD_PER_ROW.elements", round_up(layer.row(), 16) + left,
       "align16(W C) + pw C"},
      {"POOLING_IMAGE_TWO_PAD_PER_ROW.elements",
       round_up(layer.row() + 2 * left, layer.row_alignment), "alignA((W + 2 pw) C)"},
      {"POOLING_IMAGE_ROW_MUL_WINDOW_HEIGHT.elements", pitch * layer.height.window, "R kh"},
      {"POOLING_IMAGE_ROW_MUL_PAD_HEIGHT.elements", pitch * layer.height.padding, "R ph"},
      {"POOLING_IMAGE_ROW_MUL_STEP_HEIGHT.elements", pitch * layer.height.stride, "R sh"},
      {"POOLING_RESULT_AMOUNT_ALIGN_32.elements", round_up(layer.output_row(), 16),
       "align16(Wo C)"},
      {"POOLING_RESULT_AMOUNT_ALIGN_64.pitch", layer.output_pitch(), "Ro = alignA(Wo C)"},
      {"POOLING_IMAGE_CALCU_HEIGHT.rows", rows_read(layer.height), "kh + (Ho - 1) sh"},
      {"POOLING_IMAGE_PADLEFT_SKIPWINDOW.step", layer.width.stride * layer.channels, "C sw"},
      {"POOLING_IMAGE_PADLEFT_SKIPWINDOW.padding", left, "C pw"},
  };
  const auto add = [&](std::initializer_list<FieldValue> more) {
    fields.insert(fields.end(), more);
  };
  if (layer.kind != LayerKind::depthwise) {
    add({{"POOLING_MODE_RECIPROCAL.average", layer.kind == LayerKind::average_pooling ? 1U : 0U,
          "the mode"},
         {"POOLING_MODE_RECIPROCAL.reciprocal", layer.factor, "the factor"},
         {"POOLING_START.mode", 0, "the only command"}});
    return fields;
  }
  const std::uint64_t elements = layer.filter_pitch() * layer.window_pixels();
  add({{"DWCONV_FILTER_BASE_ADDR.bias_address", command.table, "the biases"},
       {"DWCONV_FILTER_BASE_ADDR.address", command.filters, "the filter"},
       {"DWCONV_FILTER_N_ALIGN.pitch", layer.filter_pitch(), "F = alignA(C)"},
       {"DWCONV_FILTER_SUBNUMBER.parts", 1, "not transposed"},
       {"DWCONV_FILTER_SUBNUMBER.elements", elements, "F kw kh"},
       {"DWCONV_FILTER_SHAPE.elements", elements, "F kw kh"},
       {"DWCONV_FILTER_SHAPE.row", layer.filter_pitch() * layer.width.window, "F kw"},
       {"DWCONV_CMD.mode", 0, "the only command"}});
  return fields;
}

Fields int8_pooling(const LayerCommand& command) {
  const Layer& layer = command.layer;
  const bool is_max = layer.kind == LayerKind::max_pooling;
  const std::uint64_t left = layer.width.padding * layer.channels;
  return {
      {"POOLING_IMAGES.x", command.image, "the image"},
      {"POOLING_RESULT.address", command.output, "the output"},
      {"POOLING_RESULT.pitch", layer.output_pitch(), "Ro = align32(Wo C)"},
      {"POOLING_WINDOW.rows", layer.height.size + layer.height.padding, "H + ph"},
      {"POOLING_WINDOW.padding", layer.height.padding, "ph"},
      {"POOLING_WINDOW.stride", layer.height.stride, "sh"},
      {"POOLING_WINDOW.last_column", layer.width.window - 1, "kw - 1"},
      {"POOLING_WINDOW.height", layer.height.window, "kh"},
      {"POOLING_WINDOW.last_row", layer.height.window - 1, "kh - 1"},
      {"POOLING_SIZE.last_row", layer.height.outputs() - 1, "Ho - 1"},
      {"POOLING_SIZE.last_column", layer.width.outputs() - 1, "Wo - 1"},
      {"POOLING_SIZE.rows_read", rows_read(layer.height), "kh + (Ho - 1) sh"},
      {"POOLING_CHANNELS.channels", layer.channels, "C"},
      {"POOLING_ROW.end", layer.row() + left, "(W + pw) C"},
      {"POOLING_ROW.pitch", layer.pitch(), "R = align32(W C)"},
      {"POOLING_ROW_STEP.step", layer.pitch() * layer.height.stride, "R sh"},
      {"POOLING_ROW_STEP.padding", layer.pitch() * layer.height.padding, "R ph"},
      {"POOLING_FACTORS.quantizer", is_max ? bits_of(1) : layer.factor, "1.0 in fp32, for max"},
      {"POOLING_FACTORS.const0", 1, "as in every pooling"},
      {"POOLING_FACTORS.const1", 1, "as in every pooling"},
      {"POOLING_COLUMN_STEP.step", layer.width.stride * layer.channels, "C sw"},
      {"POOLING_COLUMN_STEP.padding", left, "C pw"},
      {"POOLING_CMD.relu", 0, "as in every pooling"},
      {"POOLING_CMD.mode", is_max ? pooling_max_mode : pooling_average_mode, "the mode"},
  };
}

}  // namespace

Tiling usual_tiling(const Layer& layer) {
  const bool is_int8 = layer.type == Type::int8;
  const std::uint64_t buffer_words = is_int8 ? 256 : 2048;
  std::uint64_t windows = 1;
  while (windows < layer.width.outputs() &&
         block_length(layer, windows + 1) * layer.height.window <= buffer_words) {
    ++windows;
  }
  // The driver keeps a whole row that is one window too long.
  if (windows + 1 == layer.width.outputs()) ++windows;
  if (windows != 1) windows -= windows % 2;
  return {.pass_rows = is_int8 ? 2U : 3U, .block_windows = windows};
}

std::vector<FieldValue> fields_of(const LayerCommand& command, Tiling tiling) {
  const bool is_int8 = command.layer.type == Type::int8;
  if (command.layer.kind == LayerKind::convolution) {
    return is_int8 ? int8_convolution(command, tiling) : fp16_convolution(command, tiling);
  }
  return is_int8 ? int8_pooling(command) : fp16_windows(command);
}

}  // namespace presil::fpga
