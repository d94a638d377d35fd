// Tensors in the board's layout.
#pragma once

#include "device.h"

namespace paddle_mobile::fpga {

// Throws unless the tensor has 2 or 4 dimensions.
Layout layout_of(const framework::Tensor& tensor);

// The tensor as one image without padding around it. Throws unless it holds that type.
ImageInputArgs image_of(const framework::Tensor& tensor, kTypeId_t type);

// Gives the tensor a new buffer with padded rows.
void format_output(framework::Tensor* tensor, kTypeId_t type);

// Before the caller fills the buffer: what format_image left there is about to go.
void forget_padding(void* buffer);

}  // namespace paddle_mobile::fpga
