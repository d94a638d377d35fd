#include "models/fpga/model_core.h"

#include <algorithm>

#include "models/fpga/engines.h"

namespace presil::fpga {

std::uint64_t ModelCore::start(const Operation& operation, MemoryPort& memory) {
  return info(operation.engine).cycles(operation, params_, memory.latency_cycles());
}

Result ModelCore::finish(const Operation& operation, MemoryPort& memory) {
  return finish_into(operation, memory, memory.map(operation.output));
}

Result ModelCore::finish_into(const Operation& operation, MemoryPort& memory, std::byte* out) {
  if (operation.restarts_scale) largest_ = 0;
  bool mapped = out != nullptr;
  PerOperand<const std::byte*> inputs;
  for (const Operand& input : operation.inputs()) {
    inputs.push_back(memory.map(input));
    mapped = mapped && inputs.back() != nullptr;
  }
  if (mapped) {
    const auto compute = info(operation.engine).compute;
    largest_ = std::max(largest_, compute(operation, {inputs.data(), inputs.size()}, out));
  }
  const bool bus_error = !mapped && operation.output.extent() != 0;
  return {operation.interrupt_bit, scale_register(largest_), bus_error};
}

}  // namespace presil::fpga
