#include "models/fpga/scale.h"

#include <algorithm>
#include <vector>

#include "models/fpga/engines.h"

namespace presil::fpga {

// The high half grows with the magnitude, and the low half falls.
std::uint64_t scale_of_larger_magnitude(std::uint64_t one, std::uint64_t other) {
  const bool high_halves_differ = (one >> 32) != (other >> 32);
  return high_halves_differ ? std::max(one, other) : std::min(one, other);
}

std::uint64_t scale_of(const Operation& operation, MemoryPort& memory) {
  if (memory.map(operation.output) == nullptr) return scale_after_restart;
  std::vector<const std::byte*> inputs;
  for (const Operand& input : operation.inputs()) {
    inputs.push_back(memory.map(input));
    if (inputs.back() == nullptr) return scale_after_restart;
  }
  std::vector<std::byte> output(operation.output.extent());
  return scale_register(info(operation.engine).compute(operation, inputs, output.data()));
}

}  // namespace presil::fpga
