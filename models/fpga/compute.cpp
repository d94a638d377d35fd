#include "models/fpga/compute.h"

#include <cstring>
#include <vector>

namespace presil::fpga {
namespace {

// Where the output overlaps an input, results must not depend on the order of the work. So such an
// input is copied first, unless the engine can work in place.
class SeparateInputs {
 public:
  SeparateInputs(const Operation& operation, std::span<const std::byte* const> inputs,
                 const std::byte* output)
      : pointers(inputs.begin(), inputs.end()) {
    const std::byte* const output_end = output + operation.output.extent();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const std::byte* const begin = inputs[i];
      const std::byte* const end = begin + operation.inputs()[i].extent();
      const bool in_place = !operation.layer && begin == output && end == output_end;
      const bool overlaps = begin < output_end && output < end;
      if (overlaps && !in_place) pointers[i] = copies_.emplace_back(begin, end).data();
    }
  }

  PerOperand<const std::byte*> pointers;

 private:
  std::vector<std::vector<std::byte>> copies_;
};

}  // namespace

std::uint32_t compute_elementwise(const Operation& operation,
                                  std::span<const std::byte* const> inputs, std::byte* output) {
  const SeparateInputs separate(operation, inputs, output);
  return compute(operation.function, operation.rows, separate.pointers.front(),
                 separate.pointers.back(), output);
}

std::uint32_t compute_layer(const Operation& operation, std::span<const std::byte* const> inputs,
                            std::byte* output) {
  const Layer& layer = *operation.layer;
  SeparateInputs separate(operation, inputs, output);
  separate.pointers.resize(3, nullptr);
  const LayerData data{separate.pointers[0], separate.pointers[1], separate.pointers[2], output};

  // On v2-int8 the output's rows include their padding.
  const std::size_t result_bytes = layer.output_row() * size_of(layer.type);
  const std::size_t padding_bytes = operation.output.row_bytes - result_bytes;
  for (std::size_t row = 0; padding_bytes != 0 && row < operation.output.rows; ++row) {
    std::memset(output + row * operation.output.pitch_bytes + result_bytes, 0, padding_bytes);
  }
  return layer.kind == LayerKind::convolution ? convolve(layer, data) : reduce_windows(layer, data);
}

}  // namespace presil::fpga
