// Work for the convolution, pooling and depthwise engines, checked against the buffers. One of
// layer_registers.cpp, layer_registers_int8.cpp and layer_ioctls.cpp carries it out.
#pragma once

#include "device.h"
#include "weights.h"

namespace paddle_mobile::fpga {

// How a window moves along the rows or the columns of an image.
struct Axis {
  uint64_t input;
  uint64_t window;
  uint64_t stride;
  uint64_t pad;  // on each side

  [[nodiscard]] uint64_t output() const { return (input + 2 * pad - window) / stride + 1; }
  // The rows or columns that so many neighbouring windows cover.
  [[nodiscard]] uint64_t span(uint64_t windows) const { return window + (windows - 1) * stride; }
};

struct Geometry {
  Axis y;
  Axis x;
  uint64_t channels;
  uint64_t output_channels;

  [[nodiscard]] Layout input() const { return {1, y.input, x.input * channels}; }
  [[nodiscard]] Layout output() const { return {1, y.output(), x.output() * output_channels}; }
  [[nodiscard]] uint64_t pitch() const { return row_pitch(input().row); }
  [[nodiscard]] uint64_t output_pitch() const { return row_pitch(output().row); }
  // The elements of padding before a row, and those from one window to the next.
  [[nodiscard]] uint64_t left_pad() const { return x.pad * channels; }
  [[nodiscard]] uint64_t window_step() const { return x.stride * channels; }
};

// Throws unless the window fits in the padded image.
Geometry geometry_of(const KernelArgs& kernel, const ImageInputArgs& image, size_t output_channels);

// What the three engines have in common. A command covers one image.
struct LayerCommand {
  Geometry shape;
  Place input;
  Place output;
  float* input_scale;
  float* output_scale;  // may be null
  ActivationArgs activation;
};

struct ConvCommand : LayerCommand {
  FilterSet filters;
  Place filter;
  Place bias_scale;
  float* filter_scale;
};

struct PoolCommand : LayerCommand {
  bool average;
  half factor;
};

struct DepthwiseCommand : LayerCommand {
  Place filter;
  Place bias;
};

// Throws if the board cannot run it. Nothing is sent.
void check_limits(const ConvCommand& command);

void run(const ConvCommand& command);
void run(const PoolCommand& command);
void run(const DepthwiseCommand& command);

// Checks the arguments.
DepthwiseCommand plan_depthwise(const DWconvArgs& args);

}  // namespace paddle_mobile::fpga
