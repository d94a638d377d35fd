// Work for an engine, checked against the buffers. registers.cpp or ioctls.cpp carries it out.
#pragma once

#include "device.h"

namespace paddle_mobile::fpga {

struct BypassCommand {
  BypassArgs args;
  Place source;
  Place destination;
  size_t elements;
};

struct AddCommand {
  uint32_t const0;
  uint32_t const1;
  ImageInputArgs image0;  // its shape covers every image of the batch
  ImageInputArgs image1;
  ImageOutputArgs output;
  Place x;
  Place y;
  Place out;
};

int run(const BypassCommand& command);
void run(const AddCommand& command);

// Checks the buffers, and widens the shape to a whole batch.
AddCommand plan_add(uint32_t const0, uint32_t const1, const ImageInputArgs& image0,
                    const ImageInputArgs& image1, const ImageOutputArgs& output);

constexpr size_t element_bytes(DataType type) {
  return type == DATA_TYPE_FP32 ? 4 : type == DATA_TYPE_FP16 ? 2 : 1;
}

}  // namespace paddle_mobile::fpga
