// The cnnl calls that move bytes and compute nothing. Each is one piece of work in its handle's
// queue, and is checked and timed like a copy within the device.
#include <algorithm>
#include <numeric>

#include "host/mlu/cnnl/library.h"
#include "host/mlu/cnnl/tensors.h"

struct cnnlTransposeStruct {
  std::vector<int> order;
};

using namespace presil::cnnl;
using presil::cnrt::Driver;
using presil::cnrt::Rearrangement;

namespace {

bool is_empty(const cnnlTensorStruct& tensor) { return std::ranges::count(tensor.sizes, 0) != 0; }

// The copy between two tensors of one shape, in the longest runs that both allow.
Rearrangement plan(const cnnlTensorStruct& target, void* to, const cnnlTensorStruct& source,
                   const void* from) {
  const std::size_t width = element_bytes(target.type);
  Rearrangement copy{static_cast<std::byte*>(to), static_cast<const std::byte*>(from), width};
  for (std::size_t i = 0; i < target.sizes.size(); ++i) {
    if (target.sizes[i] == 1) continue;
    copy.dimensions.push_back({static_cast<std::size_t>(target.sizes[i]), target.strides[i] * width,
                               source.strides[i] * width});
  }
  while (!copy.dimensions.empty() && copy.dimensions.back().to_stride == copy.run_bytes &&
         copy.dimensions.back().from_stride == copy.run_bytes) {
    copy.run_bytes *= copy.dimensions.back().count;
    copy.dimensions.pop_back();
  }
  return copy;
}

void submit(Runtime& runtime, cnnlHandle_t handle, Driver::Path path, const Rearrangement& copy) {
  cnrtQueue& queue = runtime.queue(find(handle).queue);
  require_range(runtime, "destination", copy.to, copy.to_extent(), true);
  require_range(runtime, "source", copy.from, copy.from_extent(), path != Driver::Path::fill);
  queue.end = runtime.driver.rearrange(path, copy, runtime.submit(queue, "a cnnl call"));
}

void copy_tensor(Runtime& runtime, cnnlHandle_t handle, const cnnlTensorStruct& target, void* to,
                 const cnnlTensorStruct& source, const void* from) {
  find(handle);
  require(target.type == source.type, "the input and the output differ in type");
  require(target.sizes == source.sizes, "the output does not have the shape of the result");
  if (is_empty(target)) return;
  submit(runtime, handle, Driver::Path::within_device, plan(target, to, source, from));
}

// The same elements in the same places, with the dimensions in another order.
cnnlTensorStruct transposed(const cnnlTensorStruct& tensor, const std::vector<int>& order) {
  require(order.size() == tensor.sizes.size(), "the order and the input differ in rank");
  cnnlTensorStruct result = tensor;
  for (std::size_t i = 0; i < order.size(); ++i) {
    result.sizes[i] = tensor.sizes[order[i]];
    result.strides[i] = tensor.strides[order[i]];
  }
  return result;
}

}  // namespace

cnnlStatus_t cnnlFill_v3(cnnlHandle_t handle, cnnlPointerMode_t mode, const void* value,
                         cnnlTensorDescriptor_t output_tensor, void* output) {
  return enter(__func__, [=](Runtime& runtime) {
    find(handle);
    require(mode == CNNL_POINTER_MODE_HOST || mode == CNNL_POINTER_MODE_DEVICE,
            "there is no such pointer mode");
    const cnnlTensorStruct& target = tensor_of(output_tensor);
    if (is_empty(target)) return;
    if (mode == CNNL_POINTER_MODE_DEVICE) {
      cnnlTensorStruct repeated = target;
      std::ranges::fill(repeated.strides, 0);
      return copy_tensor(runtime, handle, target, output, repeated, value);
    }

    // Every run comes from one pattern on the host.
    const std::size_t width = element_bytes(target.type);
    Rearrangement copy = plan(target, output, target, nullptr);
    require_range(runtime, "destination", output, copy.to_extent(), true);
    require_range(runtime, "value", value, width, false);
    std::vector<std::byte> pattern(copy.run_bytes);
    for (std::size_t at = 0; at < pattern.size(); at += width) {
      std::copy_n(static_cast<const std::byte*>(value), width, &pattern[at]);
    }
    copy.from = pattern.data();
    for (Rearrangement::Dimension& dimension : copy.dimensions) dimension.from_stride = 0;
    submit(runtime, handle, Driver::Path::fill, copy);
  });
}

cnnlStatus_t cnnlCopy_v2(cnnlHandle_t handle, cnnlTensorDescriptor_t input_tensor,
                         const void* input, cnnlTensorDescriptor_t output_tensor, void* output,
                         void* /*workspace*/, size_t /*workspace_bytes*/) {
  return enter(__func__, [=](Runtime& runtime) {
    copy_tensor(runtime, handle, tensor_of(output_tensor), output, tensor_of(input_tensor), input);
  });
}

cnnlStatus_t cnnlCreateTransposeDescriptor(cnnlTransposeDescriptor_t* transpose) {
  return create(__func__, transpose);
}

cnnlStatus_t cnnlDestroyTransposeDescriptor(cnnlTransposeDescriptor_t transpose) {
  return destroy(__func__, transpose);
}

cnnlStatus_t cnnlSetTransposeDescriptor(cnnlTransposeDescriptor_t transpose, int rank,
                                        const int order[]) {
  return enter(__func__, [=](Runtime&) {
    require(rank > 0 && rank <= CNNL_DIM_MAX, "the rank must be from 1 to CNNL_DIM_MAX");
    require(order != nullptr, "the order is null");
    std::vector<int> dimensions(rank);
    std::iota(dimensions.begin(), dimensions.end(), 0);
    require(std::is_permutation(dimensions.begin(), dimensions.end(), order),
            "the order must name each dimension once");
    find(transpose).order.assign(order, order + rank);
  });
}

cnnlStatus_t cnnlGetTransposeWorkspaceSize(cnnlHandle_t handle, cnnlTensorDescriptor_t input_tensor,
                                           cnnlTransposeDescriptor_t transpose, size_t* bytes) {
  return enter(__func__, [=](Runtime&) {
    find(handle);
    transposed(tensor_of(input_tensor), find(transpose).order);
    require(bytes != nullptr, "the pointer is null");
    *bytes = 0;
  });
}

cnnlStatus_t cnnlTranspose_v2(cnnlHandle_t handle, cnnlTransposeDescriptor_t transpose,
                              cnnlTensorDescriptor_t input_tensor, const void* input,
                              cnnlTensorDescriptor_t output_tensor, void* output,
                              void* /*workspace*/, size_t /*workspace_bytes*/) {
  return enter(__func__, [=](Runtime& runtime) {
    const cnnlTensorStruct source = transposed(tensor_of(input_tensor), find(transpose).order);
    require(input != output || is_empty(source), "a transposition cannot be done in place");
    copy_tensor(runtime, handle, tensor_of(output_tensor), output, source, input);
  });
}
