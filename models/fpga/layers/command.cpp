#include "models/fpga/layers/command.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/fpga/decode.h"

namespace presil::fpga {
namespace {

Finding bad_shape(std::string rule, std::string message, std::string fix = "") {
  return {.kind = Kind::bad_register,
          .rule = std::move(rule),
          .message = std::move(message),
          .fix = std::move(fix)};
}

std::optional<Finding> range_problem(const Layer& layer, std::string_view name, std::uint64_t value,
                                     std::uint64_t least) {
  if (value >= least && value <= max_layer_dimension) return std::nullopt;
  return bad_shape(std::string(name),
                   fmt::format("a command for {} has {} as its {}, but that must be from {} to {}",
                               name_of(layer.kind), value, name, least, max_layer_dimension));
}

std::optional<Finding> axis_problem(const Layer& layer, const Axis& axis, std::string_view name) {
  if (axis.window > axis.size + 2 * axis.padding) {
    return bad_shape("window", fmt::format("a window's {} of {} is more than the image's {} with "
                                           "its padding of {} on each side",
                                           name, axis.window, axis.size, axis.padding));
  }
  if (layer.kind == LayerKind::max_pooling && axis.padding >= axis.window) {
    return Finding{
        .kind = Kind::unsupported,
        .rule = "empty window",
        .message = fmt::format("max pooling with a window's {} of {} and a padding of {} "
                               "has windows that hold only padding, whose value is unknown",
                               name, axis.window, axis.padding),
        .fix = "make the padding smaller than the window"};
  }
  return std::nullopt;
}

std::optional<Finding> convolution_problem(const Layer& layer) {
  if (layer.channels % layer.groups != 0 || layer.filters % layer.groups != 0) {
    return bad_shape("groups",
                     fmt::format("{} groups do not divide both {} channels and {} filters",
                                 layer.groups, layer.channels, layer.filters));
  }
  if (layer.depth() > max_filter_elements) {
    return bad_shape("depth",
                     fmt::format("a filter has {} elements, but the engine takes at most {}",
                                 layer.depth(), max_filter_elements));
  }
  return std::nullopt;
}

Operand run_at(std::uint64_t address, std::string_view name, Type type, std::size_t elements) {
  return operand_at(address, name, type, {elements, elements, 1});
}

}  // namespace

std::optional<Finding> shape_problem(const Layer& layer) {
  struct Dimension {
    std::string_view name;
    std::uint64_t value;
    std::uint64_t least = 1;
  };
  for (const auto& [name, value, least] : {
           Dimension{"height", layer.height.size},
           Dimension{"width", layer.width.size},
           Dimension{"number of channels", layer.channels},
           Dimension{"number of filters", layer.filters},
           Dimension{"number of groups", layer.groups},
           Dimension{"window's height", layer.height.window},
           Dimension{"window's width", layer.width.window},
           Dimension{"vertical stride", layer.height.stride},
           Dimension{"horizontal stride", layer.width.stride},
           Dimension{"vertical padding", layer.height.padding, 0},
           Dimension{"horizontal padding", layer.width.padding, 0},
       }) {
    if (auto problem = range_problem(layer, name, value, least)) return problem;
  }
  if (auto problem = axis_problem(layer, layer.height, "height")) return problem;
  if (auto problem = axis_problem(layer, layer.width, "width")) return problem;
  if (layer.kind == LayerKind::convolution) {
    if (auto problem = convolution_problem(layer)) return problem;
  }
  if (layer.activation == Activation::softmax && layer.group_filters() % 2 != 0) {
    return bad_shape("softmax pairs",
                     fmt::format("softmax works on pairs of channels, but there are {}{}",
                                 layer.group_filters(), layer.groups > 1 ? " in a group" : ""),
                     "write ACTIVATION before each command");
  }
  return std::nullopt;
}

std::uint64_t filter_capacity(const Layer& layer) {
  constexpr std::uint64_t most = 2048;
  return std::min(most, max_filter_elements / layer.padded_depth() * filter_count_unit);
}

std::vector<RegisterWrite> writes_of(const LayerCommand& command) {
  std::vector<RegisterWrite> writes;
  for (const FieldValue& field : fields_of(command, usual_tiling(command.layer))) {
    const std::uint32_t offset = offset_of(field.place);
    auto write = std::ranges::find(writes, offset, &RegisterWrite::offset);
    if (write == writes.end()) write = writes.insert(write, {offset});
    write->value |= pack(field.place, field.value);
  }
  return writes;
}

Operation operation_of(const LayerCommand& command) {
  const Layer& layer = command.layer;
  Operation operation;
  operation.layer = layer;
  operation.input_list.push_back(operand_at(command.image, "image", layer.type,
                                            {layer.row(), layer.pitch(), layer.height.size}));
  if (layer.kind == LayerKind::convolution) {
    operation.input_list.push_back(
        run_at(command.filters, "filters", Type::int8, layer.groups * layer.group_filter_bytes()));
    operation.input_list.push_back(
        run_at(command.table, "table", Type::fp32, layer.groups * layer.group_table_floats()));
  } else if (layer.kind == LayerKind::depthwise) {
    operation.input_list.push_back(
        operand_at(command.filters, "filter", Type::fp16,
                   {layer.channels, layer.filter_pitch(), layer.window_pixels()}));
    operation.input_list.push_back(run_at(command.table, "bias", Type::fp16, layer.channels));
  }
  const std::size_t written = layer.type == Type::int8 ? layer.output_pitch() : layer.output_row();
  operation.rows = {written, layer.output_pitch(), layer.height.outputs()};
  operation.output = operand_at(command.output, "output", layer.type, operation.rows);
  return operation;
}

}  // namespace presil::fpga
