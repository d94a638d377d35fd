// The steps before and after an operation on the boards that have registers.
#pragma once

#include "device.h"

namespace paddle_mobile::fpga {

enum CommonRegister : uint32_t {
  INTERRUPT = 0x000,
  SCALE_PARAMETER = 0x080,
  ACTIVATION = 0x090,
};

inline constexpr uint64_t bypass_done = 0x2;
inline constexpr uint64_t conv_done = 0x4;
inline constexpr uint64_t pooling_done = 0x8;  // also ends an add or a depthwise convolution

constexpr uint64_t halves(uint64_t high, uint64_t low) { return high << 32 | low; }

// Waits out the interrupt of an earlier operation that timed out.
void settle(const Engines& engines);

// Sets the activation, and restarts the running scale.
void begin(const Engines& engines, const ActivationArgs& activation);

// Throws if the interrupt does not come in time.
void await(const Engines& engines, uint64_t interrupt, const char* engine);

// Stores the scale unless the pointer is null, and clears the activation.
void end(const Engines& engines, float* scale);

}  // namespace paddle_mobile::fpga
