// Each decoder reads a layer from the primary fields. Every other field must then follow from it.
#include <bit>

#include "models/fpga/layers/disagreement.h"

namespace presil::fpga {
namespace {

class LayerDecoder {
 public:
  LayerDecoder(Interface interface, const RegisterValues& values)
      : interface_(interface), fields_(values) {
    layer_.type = interface == Interface::v2_int8 ? Type::int8 : Type::fp16;
    layer_.row_alignment = row_alignment_of(interface);
  }

  Decoded fp16_convolution() {
    refuse_transposed(fields_["CONV_TRANSPOSED"] != 0, "CONV_TRANSPOSED");
    read_activation();
    layer_.height = {count("CONV_IMAGE_PIXEL.height"), count("CONV_FILTER_PIXEL.height"),
                     count("CONV_STEP_PIXEL.height"), padding("CONV_PAD_PIXEL.height")};
    layer_.width = {count("CONV_IMAGE_PIXEL.width"), count("CONV_FILTER_PIXEL.width"),
                    count("CONV_STEP_PIXEL.width"), padding("CONV_PAD_PIXEL.width")};
    layer_.channels = count("CONV_CHANNEL_NUMBER.channels");
    layer_.filters = count("CONV_FILTER_NUMBER.filters");
    layer_.groups = count("CONV_GROUP_NUMBER.groups");
    layer_.image_scale = {real("CONV_IMAGE_SCALE.scale0"), real("CONV_IMAGE_SCALE.scale1")};
    layer_.filter_scale = {real("CONV_FILTER_SCALE.scale0"), real("CONV_FILTER_SCALE.scale1")};
    command_.image = fields_["CONV_IMAGE_BASE_ADDR"];
    command_.filters = fields_["CONV_FILTER_BASE_ADDR"];
    command_.table = fields_["CONV_SB_BASE_ADDR"];
    command_.output = fields_["CONV_RESULT_BASE_ADDR"];
    return result("the convolution's registers",
                  {fields_["CONV_BLOCK_WINDOWS"], fields_["CONV_BLOCK_STEP"]});
  }

  Decoded int8_convolution() {
    refuse_transposed(fields_["CONV_REG5"] != 0, "CONV_REG5");
    if (fields_["CONV_CMD.relu"] != 0) layer_.activation = Activation::leaky_relu;
    layer_.height = {count("CONV_REG9.height"), count("CONV_REG2.height"),
                     count("CONV_REG2.stride"), fields_["CONV_REG0.top"]};
    layer_.width.window = count("CONV_REG2.width");
    layer_.channels = quotient("CONV_REG2.window_row", layer_.width.window);
    layer_.width.stride = quotient("CONV_REG2.column_step", layer_.channels);
    layer_.width.padding = fields_["CONV_REG0.left"] / layer_.channels;
    layer_.width.size = infer_width(count("CONV_REG9.pitch"), count("CONV_REG4.width"));
    layer_.filters = count("CONV_REG3.filters");
    command_.image = fields_["CONV_REG9.address"];
    command_.filters = fields_["CONV_REG8.address"];
    command_.table = fields_["CONV_REG7.address"];
    command_.output = fields_["CONV_REG6.address"];
    return result("CONV_REG6 to CONV_REG9",
                  {fields_["CONV_REG1.windows"], fields_["CONV_REG1.block_step"]});
  }

  Decoded fp16_pooling() {
    const bool is_average = fields_["POOLING_MODE_RECIPROCAL.average"] != 0;
    layer_.kind = is_average ? LayerKind::average_pooling : LayerKind::max_pooling;
    layer_.factor = fields_["POOLING_MODE_RECIPROCAL.reciprocal"];
    return fp16_windows();
  }

  Decoded depthwise() {
    refuse_transposed(fields_["DWCONV_FILTER_SUBNUMBER.parts"] > 1, "DWCONV_FILTER_SUBNUMBER");
    layer_.kind = LayerKind::depthwise;
    command_.filters = fields_["DWCONV_FILTER_BASE_ADDR.address"];
    command_.table = fields_["DWCONV_FILTER_BASE_ADDR.bias_address"];
    return fp16_windows();
  }

  Decoded int8_pooling() {
    const bool is_average = fields_["POOLING_CMD.mode"] == pooling_average_mode;
    layer_.kind = is_average ? LayerKind::average_pooling : LayerKind::max_pooling;
    layer_.factor = fields_["POOLING_FACTORS.quantizer"];
    layer_.filters = layer_.channels = count("POOLING_CHANNELS.channels");
    const std::uint64_t top = fields_["POOLING_WINDOW.padding"];
    const std::uint64_t left = fields_["POOLING_COLUMN_STEP.padding"] / layer_.channels;
    const std::uint64_t right = quotient("POOLING_ROW.end", layer_.channels);
    layer_.height = {fields_.within("POOLING_WINDOW.rows", top + 1, max_layer_dimension) - top,
                     count("POOLING_WINDOW.height"), count("POOLING_WINDOW.stride"), top};
    layer_.width = {right - std::min(left, right), fields_["POOLING_WINDOW.last_column"] + 1,
                    quotient("POOLING_COLUMN_STEP.step", layer_.channels), left};
    command_.image = fields_["POOLING_IMAGES.x"];
    command_.output = fields_["POOLING_RESULT.address"];
    return result("the pooling's registers");
  }

 private:
  std::uint64_t count(Place place) { return fields_.within(place, 1, max_layer_dimension); }
  std::uint64_t padding(Place place) { return fields_.at_most(place, max_layer_dimension); }
  float real(Place place) { return std::bit_cast<float>(std::uint32_t(fields_[place])); }

  // A remainder shows when the field is held against the product.
  std::uint64_t quotient(Place place, std::uint64_t divisor) {
    return std::max<std::uint64_t>(fields_[place] / divisor, 1);
  }

  void read_activation() {
    const auto [activation, slope] = fields_.activation();
    layer_.activation = activation;
    layer_.slope = slope;
  }

  void refuse_transposed(bool is_transposed, Place place) {
    if (!is_transposed) return;
    fields_.fail(unsupported("a command for", "a transposed convolution", offset_of(place)));
  }

  // v2-int8 is not told W. Of the widths that fit R and Wo, this is the narrowest that has every
  // column which the windows would find in a row.
  [[nodiscard]] std::uint64_t infer_width(std::uint64_t pitch, std::uint64_t outputs) const {
    const Axis& axis = layer_.width;
    const auto less = [](std::uint64_t from, std::uint64_t by) {
      return from - std::min(from, by);
    };
    const std::uint64_t reach = less((outputs - 1) * axis.stride + axis.window, axis.padding);
    const std::uint64_t narrowest_for_pitch =
        less(pitch, layer_.row_alignment) / layer_.channels + 1;
    const std::uint64_t widest_for_pitch = pitch / layer_.channels;
    const std::uint64_t widest_for_outputs = less(reach + axis.stride - 1, axis.padding);
    return std::max(narrowest_for_pitch, std::min({reach, widest_for_pitch, widest_for_outputs}));
  }

  Decoded fp16_windows() {
    read_activation();
    layer_.height = {count("POOLING_IMAGE_PIXEL.height"), count("POOLING_WINDOW_SIZE.height"),
                     count("POOLING_STEP_PIXEL.height"), padding("POOLING_PAD_PIXEL.height")};
    layer_.width = {count("POOLING_IMAGE_PIXEL.width"), count("POOLING_WINDOW_SIZE.width"),
                    count("POOLING_STEP_PIXEL.width"), padding("POOLING_PAD_PIXEL.width")};
    layer_.filters = layer_.channels = count("POOLING_CHANNEL_NUMBER.channels");
    command_.image = fields_["POOLING_IMAGE_BASE_ADDR"];
    command_.output = fields_["POOLING_RESULT_BASE_ADDR"];
    return result("the pooling's registers");
  }

  Decoded result(std::string_view address_registers, GivenBlocks blocks = {}) {
    if (auto problem = shape_problem(layer_)) fields_.fail(std::move(*problem));
    if (fields_.has_failed()) return fields_.result({});
    check_derived_fields(interface_, command_, blocks, fields_);
    Operation operation = operation_of(command_);
    for (const Operand& input : operation.inputs()) {
      fields_.check_bus_width(input, address_registers);
    }
    fields_.check_bus_width(operation.output, address_registers);
    return fields_.result(std::move(operation));
  }

  Interface interface_;
  FieldReader fields_;
  LayerCommand command_;
  Layer& layer_ = command_.layer;
};

}  // namespace

Decoded decode_convolution(Interface interface, const RegisterValues& values) {
  LayerDecoder decoder(interface, values);
  return interface == Interface::v2_int8 ? decoder.int8_convolution() : decoder.fp16_convolution();
}

Decoded decode_pooling(Interface interface, const RegisterValues& values) {
  LayerDecoder decoder(interface, values);
  return interface == Interface::v2_int8 ? decoder.int8_pooling() : decoder.fp16_pooling();
}

Decoded decode_depthwise(Interface interface, const RegisterValues& values) {
  return LayerDecoder(interface, values).depthwise();
}

}  // namespace presil::fpga
