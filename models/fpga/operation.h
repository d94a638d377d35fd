// One command to an engine, decoded from the registers. The same for model and RTL.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/base/strided.h"
#include "models/fpga/math/arithmetic.h"
#include "models/fpga/math/layer.h"
#include "models/fpga/params.h"

namespace presil::fpga {

// Each has its row in engines.h.
enum class Engine { bypass, ew_add, conv, pooling, depthwise };

// A list with an item for each operand. It may have any length, and a usual one is not on the heap.
inline constexpr std::size_t usual_operands = 4;
template <typename T>
using PerOperand = boost::container::small_vector<T, usual_operands>;

// The bytes that an engine reads or writes.
struct Operand : RowLayout {
  std::string_view name;  // such as "source", "x", "filters" or "output"
  std::uint32_t element_bytes = 0;

  [[nodiscard]] Type type() const {
    if (element_bytes == size_of(Type::int8)) return Type::int8;
    return element_bytes == size_of(Type::fp16) ? Type::fp16 : Type::fp32;
  }
};

inline Operand operand_at(std::uint64_t address, std::string_view name, Type type, Rows rows) {
  const std::uint32_t size = size_of(type);
  return {{address, rows.width * size, rows.pitch * size, rows.count}, name, size};
}

struct RegisterWrite {
  std::uint32_t offset = 0;
  std::uint64_t value = 0;
  std::uint32_t bytes = 8;
};

struct Operation {
  std::uint64_t number = 0;  // counts from 1 on each board
  Engine engine = Engine::bypass;
  std::string_view name;            // its row in the report, such as "ew_add"
  std::uint64_t interrupt_bit = 0;  // what its completion sets in the interrupt register
  PerOperand<Operand> input_list;
  Operand output;

  // A layer's inputs are its image, and then any filters and table. It has no function.
  std::optional<Layer> layer;
  Function function;
  Rows rows;                    // in elements: of the output, and of a function's inputs
  std::uint32_t channels = 0;   // of an fp16 add; 0 where the registers do not say
  bool restarts_scale = false;  // was the scale register written since the last command?

  [[nodiscard]] std::span<const Operand> inputs() const {
    return {input_list.data(), input_list.size()};
  }
};

// Every mode that the board has, with every activation that the mode takes, and plain constants.
std::vector<Function> functions_of(Interface interface);

std::string description_of(const Function& function);  // "fp16 add, leaky-relu"
// "convolution 3x3/2, 3x224x224 to 32x112x112, leaky-relu"
std::string description_of(const Layer& layer);
// One of those two.
std::string work_of(const Operation& operation);
// "operation 3 (ew_add: fp16 add, leaky-relu)"
std::string description_of(const Operation& operation);

}  // namespace presil::fpga
