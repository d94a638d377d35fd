#include "host/mlu/cnnl/tensors.h"

#include <algorithm>

#include "host/mlu/cnnl/library.h"

namespace presil::cnnl {

std::size_t element_bytes(cnnlDataType_t type) {
  switch (type) {
    case CNNL_DTYPE_INT8:
    case CNNL_DTYPE_UINT8:
    case CNNL_DTYPE_BOOL:
      return 1;
    case CNNL_DTYPE_HALF:
    case CNNL_DTYPE_BFLOAT16:
    case CNNL_DTYPE_INT16:
    case CNNL_DTYPE_UINT16:
      return 2;
    case CNNL_DTYPE_FLOAT:
    case CNNL_DTYPE_INT31:
    case CNNL_DTYPE_INT32:
    case CNNL_DTYPE_UINT32:
    case CNNL_DTYPE_COMPLEX_HALF:
      return 4;
    case CNNL_DTYPE_DOUBLE:
    case CNNL_DTYPE_INT64:
    case CNNL_DTYPE_UINT64:
    case CNNL_DTYPE_COMPLEX_FLOAT:
      return 8;
    default:
      return 0;
  }
}

const cnnlTensorStruct& tensor_of(cnnlTensorDescriptor_t handle) {
  const cnnlTensorStruct& tensor = find(handle);
  require(tensor.type != CNNL_DTYPE_INVALID, "a tensor descriptor has not been set");
  return tensor;
}

namespace {

// Far more than a chip's memory, and small enough that sums of offsets in bytes cannot overflow.
constexpr std::int64_t max_elements = std::int64_t{1} << 56;

std::int64_t product(std::int64_t a, std::int64_t b) {
  require(a >= 0 && b >= 0, "a size or a stride is negative");
  require(b == 0 || a <= max_elements / b, "the tensor is too large");
  return a * b;
}

enum class Strides { dense, given };

template <typename Integer>
cnnlStatus_t set(const char* function, cnnlTensorDescriptor_t handle, cnnlTensorLayout_t layout,
                 cnnlDataType_t type, int rank, const Integer* sizes, Strides kind,
                 const Integer* strides = nullptr) {
  return enter(function, [=](Runtime&) {
    require(static_cast<unsigned>(layout) <= CNNL_LAYOUT_NCL, "there is no such layout");
    require(element_bytes(type) != 0, "there is no such data type");
    require(rank >= 0 && rank <= CNNL_DIM_MAX, "the rank must be from 0 to CNNL_DIM_MAX");
    require(rank == 0 || sizes != nullptr, "the sizes are null");
    require(rank == 0 || kind == Strides::dense || strides != nullptr, "the strides are null");
    cnnlTensorStruct tensor{layout, type, {sizes, sizes + rank}, std::vector<std::int64_t>(rank)};
    std::int64_t elements = 1;
    for (int i = rank - 1; i >= 0; --i) {
      tensor.strides[i] = kind == Strides::given ? strides[i] : elements;
      product(sizes[i], tensor.strides[i]);
      elements = product(elements, sizes[i]);
    }
    find(handle) = std::move(tensor);
  });
}

}  // namespace
}  // namespace presil::cnnl

using namespace presil::cnnl;

cnnlStatus_t cnnlCreateTensorDescriptor(cnnlTensorDescriptor_t* tensor) {
  return create(__func__, tensor);
}

cnnlStatus_t cnnlDestroyTensorDescriptor(cnnlTensorDescriptor_t tensor) {
  return destroy(__func__, tensor);
}

cnnlStatus_t cnnlSetTensorDescriptor(cnnlTensorDescriptor_t tensor, cnnlTensorLayout_t layout,
                                     cnnlDataType_t type, int rank, const int sizes[]) {
  return set(__func__, tensor, layout, type, rank, sizes, Strides::dense);
}

cnnlStatus_t cnnlSetTensorDescriptor_v2(cnnlTensorDescriptor_t tensor, cnnlTensorLayout_t layout,
                                        cnnlDataType_t type, int rank, const int64_t sizes[]) {
  return set(__func__, tensor, layout, type, rank, sizes, Strides::dense);
}

cnnlStatus_t cnnlSetTensorDescriptorEx(cnnlTensorDescriptor_t tensor, cnnlTensorLayout_t layout,
                                       cnnlDataType_t type, int rank, const int sizes[],
                                       const int strides[]) {
  return set(__func__, tensor, layout, type, rank, sizes, Strides::given, strides);
}

cnnlStatus_t cnnlSetTensorDescriptorEx_v2(cnnlTensorDescriptor_t tensor, cnnlTensorLayout_t layout,
                                          cnnlDataType_t type, int rank, const int64_t sizes[],
                                          const int64_t strides[]) {
  return set(__func__, tensor, layout, type, rank, sizes, Strides::given, strides);
}

cnnlStatus_t cnnlGetTensorDescriptorEx_v2(cnnlTensorDescriptor_t tensor, cnnlTensorLayout_t* layout,
                                          cnnlDataType_t* type, int* rank, int64_t sizes[],
                                          int64_t strides[]) {
  return enter(__func__, [=](Runtime&) {
    const cnnlTensorStruct& found = tensor_of(tensor);
    if (layout != nullptr) *layout = found.layout;
    if (type != nullptr) *type = found.type;
    if (rank != nullptr) *rank = static_cast<int>(found.sizes.size());
    if (sizes != nullptr) std::ranges::copy(found.sizes, sizes);
    if (strides != nullptr) std::ranges::copy(found.strides, strides);
  });
}
