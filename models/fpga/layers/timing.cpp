#include "models/fpga/layers/timing.h"

#include <algorithm>

#include "models/fpga/timing.h"

namespace presil::fpga {
namespace {

std::uint64_t steps(std::uint64_t count, std::uint64_t at_once) {
  return round_up(count, at_once) / at_once;
}

std::uint64_t array_cycles(const Layer& layer, const ArrayShape& array) {
  const std::uint64_t pixels = steps(layer.height.outputs(), array.rows) * layer.width.outputs();
  if (layer.kind != LayerKind::convolution) {
    return pixels * layer.window_pixels() * steps(layer.channels, array.channels);
  }
  return pixels * layer.groups * steps(layer.group_filters(), array.filters) *
         steps(layer.depth(), array.channels);
}

// The time in which the DMA copies that many bytes.
std::uint64_t transfer_cycles(std::uint64_t address, std::uint64_t bytes, const Params& params,
                              std::uint32_t latency) {
  Operation copy;
  copy.output = {{address, bytes, bytes, 1}, "", 1};
  copy.input_list.push_back(copy.output);
  return cycles_of(copy, params, latency);
}

}  // namespace

std::uint64_t layer_cycles(const Operation& operation, const Params& params,
                           std::uint32_t latency) {
  const auto transfer = [&](const Operand& operand) {
    return transfer_cycles(operand.address, operand.extent(), params, latency);
  };
  std::uint64_t loading = 0;
  for (const Operand& parameters : operation.inputs().subspan(1)) loading += transfer(parameters);
  const std::uint64_t pipeline = transfer_cycles(0, 1, params, latency);
  return loading + std::max({array_cycles(*operation.layer, params.array) + pipeline,
                             transfer(operation.inputs().front()), transfer(operation.output)});
}

std::uint64_t peak_multiply_adds(const Layer& layer, const ArrayShape& array) {
  const std::uint64_t filters = layer.kind == LayerKind::convolution ? array.filters : 1;
  return filters * array.channels * array.rows;
}

}  // namespace presil::fpga
