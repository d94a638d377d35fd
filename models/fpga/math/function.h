// What an engine computes for each element. docs/engines.md states the rules.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "models/base/element.h"

namespace presil::fpga {

enum class Type { fp16, fp32, int8 };

inline constexpr auto type_names = std::to_array<std::string_view>({"fp16", "fp32", "int8"});

// The first five are the values of the bypass command.
enum class Mode {
  fp16_to_fp16,
  fp16_to_fp32,
  fp32_to_fp16,
  fp32_to_fp32,
  int8_to_fp16,
  int8_sigmoid,
  add_fp16,
  add_int8,
};

// In the order of the activation register's type field.
enum class Activation { none, leaky_relu, sigmoid, tanh, softmax };

inline constexpr auto activation_names =
    std::to_array<std::string_view>({"none", "leaky-relu", "sigmoid", "tanh", "softmax"});

struct ModeInfo {
  std::string_view name;
  Type input;
  Type output;
  unsigned inputs;
};

inline constexpr auto modes = std::to_array<ModeInfo>({
    {"fp16>fp16", Type::fp16, Type::fp16, 1},
    {"fp16>fp32", Type::fp16, Type::fp32, 1},
    {"fp32>fp16", Type::fp32, Type::fp16, 1},
    {"fp32>fp32", Type::fp32, Type::fp32, 1},
    {"int8>fp16", Type::int8, Type::fp16, 1},
    {"int8 sigmoid", Type::int8, Type::int8, 1},
    {"fp16 add", Type::fp16, Type::fp16, 2},
    {"int8 add", Type::int8, Type::int8, 2},
});

constexpr const ModeInfo& info(Mode mode) { return modes[static_cast<std::size_t>(mode)]; }

constexpr unsigned size_of(Type type) {
  return type == Type::fp32 ? 4 : type == Type::fp16 ? 2 : 1;
}

constexpr Element element_of(Type type, std::uint32_t bits) {
  return {bits, size_of(type), type != Type::int8};
}

struct Function {
  Mode mode = Mode::fp16_to_fp16;
  Activation activation = Activation::none;  // the int8 add takes leaky_relu as plain ReLU
  std::uint16_t slope = 0;                   // fp16; the input's step for the int8 sigmoid
  std::uint16_t const0 = 0;                  // fp16, or an int8 in the low byte
  std::uint16_t const1 = 0;
  std::uint32_t quantizer = 0;  // fp32; int8 add only
};

}  // namespace presil::fpga
