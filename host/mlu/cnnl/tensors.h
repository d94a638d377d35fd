// A cnnl tensor descriptor.
#pragma once

#include <cstdint>
#include <vector>

#include "cnnl.h"

// Sizes and strides are not negative, and no byte offset or count in the tensor overflows.
struct cnnlTensorStruct {
  cnnlTensorLayout_t layout = CNNL_LAYOUT_ARRAY;
  cnnlDataType_t type = CNNL_DTYPE_INVALID;  // until it is set
  std::vector<std::int64_t> sizes;
  std::vector<std::int64_t> strides;  // elements
};

namespace presil::cnnl {

// 0 for a type that is not valid.
std::size_t element_bytes(cnnlDataType_t type);

// A descriptor that is live and has been set. Throws cnrt::Failure for any other.
const cnnlTensorStruct& tensor_of(cnnlTensorDescriptor_t handle);

}  // namespace presil::cnnl
