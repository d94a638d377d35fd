#include "models/fpga/operation.h"

#include <fmt/core.h>

namespace presil::fpga {

std::vector<Function> functions_of(Interface interface) {
  using enum Activation;
  const bool int8 = interface == Interface::v2_int8;
  std::vector<Function> all;
  for (const Mode mode : {Mode::fp16_to_fp16, Mode::fp16_to_fp32, Mode::fp32_to_fp16,
                          Mode::fp32_to_fp32, Mode::int8_to_fp16, Mode::add_fp16}) {
    for (const Activation activation : {none, leaky_relu, sigmoid, tanh, softmax}) {
      Function f{mode, activation, 0x2E66, 0x3C00, 0x3C00};
      if (int8 && mode == Mode::int8_to_fp16 && activation == sigmoid) f.mode = Mode::int8_sigmoid;
      if (int8 && mode == Mode::add_fp16) f = {Mode::add_int8, activation, 0, 1, 1, 0x3F00'0000};
      if (f.mode != Mode::add_int8 || activation <= leaky_relu) all.push_back(f);
    }
  }
  return all;
}

std::string description_of(const Function& function) {
  const bool plain = function.activation == Activation::none || function.mode == Mode::int8_sigmoid;
  return fmt::format("{}{}{}", info(function.mode).name, plain ? "" : ", ",
                     plain ? "" : activation_names[std::size_t(function.activation)]);
}

std::string description_of(const Layer& layer) {
  const Axis& height = layer.height;
  const Axis& width = layer.width;
  std::string text = fmt::format("{} {}x{}", name_of(layer.kind), height.window, width.window);
  if (height.stride * width.stride != 1) text += fmt::format("/{}", height.stride);
  if (height.stride != width.stride) text += fmt::format("x{}", width.stride);
  text += fmt::format(", {}x{}x{} to {}x{}x{}", layer.channels, height.size, width.size,
                      layer.filters, height.outputs(), width.outputs());
  if (layer.groups != 1) text += fmt::format(" in {} groups", layer.groups);
  if (layer.activation == Activation::none) return text;
  return fmt::format("{}, {}", text, activation_names[std::size_t(layer.activation)]);
}

std::string work_of(const Operation& operation) {
  return operation.layer ? description_of(*operation.layer) : description_of(operation.function);
}

std::string description_of(const Operation& operation) {
  return fmt::format("operation {} ({}: {})", operation.number, operation.name, work_of(operation));
}

}  // namespace presil::fpga
