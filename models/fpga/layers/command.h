// A layer as a command gives it, and the value that each field then has. The decoder checks the
// registers against those values; kd's kernel driver and random stimulus write them.
#pragma once

#include <optional>
#include <vector>

#include "models/base/finding.h"
#include "models/fpga/operation.h"
#include "models/fpga/register_map.h"

namespace presil::fpga {

// For each size, window, stride and padding. It keeps their products within 64 bits.
inline constexpr std::uint64_t max_layer_dimension = 1 << 19;

// How a convolution cuts its output into pieces. That changes no result.
struct Tiling {
  std::uint64_t pass_rows = 0;      // P, the rows that it computes at once
  std::uint64_t block_windows = 0;  // b, the windows of a row that it buffers at once
};

struct LayerCommand {
  Layer layer;
  std::uint64_t image = 0, filters = 0, table = 0, output = 0;  // addresses
};

struct FieldValue {
  Place place;
  std::uint64_t value;
  std::string_view formula;
};

constexpr std::uint64_t row_alignment_of(Interface interface) {
  return interface == Interface::v1 || interface == Interface::kd ? 16 : 32;
}

// Why no engine can compute that layer. The functions below need one that has no such problem.
std::optional<Finding> shape_problem(const Layer& layer);

// The most filters that the driver gives one command, unless they are in groups.
std::uint64_t filter_capacity(const Layer& layer);

// As the driver chooses it.
Tiling usual_tiling(const Layer& layer);

// Every field of the engine but the activation. The command register's come last.
std::vector<FieldValue> fields_of(const LayerCommand& command, Tiling tiling);
std::vector<RegisterWrite> writes_of(const LayerCommand& command);

// With its layer and its operands.
Operation operation_of(const LayerCommand& command);

}  // namespace presil::fpga
