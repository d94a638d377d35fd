#include "models/fpga/elementwise.h"

#include <vector>

namespace presil::fpga {

std::uint32_t compute_elementwise(const Operation& operation,
                                  std::span<const std::byte* const> inputs, std::byte* output) {
  const std::uint64_t output_bytes = operation.output.extent();
  PerOperand<const std::byte*> sources(inputs.begin(), inputs.end());
  std::vector<std::vector<std::byte>> copies;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    // Where the output overlaps an input in part, results must not depend on the vector width.
    const std::byte* const begin = inputs[i];
    const std::byte* const end = begin + operation.inputs()[i].extent();
    const bool in_place = begin == output && end == output + output_bytes;
    const bool overlaps = begin < output + output_bytes && output < end;
    if (overlaps && !in_place) sources[i] = copies.emplace_back(begin, end).data();
  }
  return compute(operation.function, operation.rows, sources.front(), sources.back(), output);
}

}  // namespace presil::fpga
