// The part of Cambricon's CNNL that kernel libraries build on: handles, tensor descriptors, and
// the three calls that move bytes without computing. The calls of cnnl_unsupported.h compile and
// link, and fail when they run. Names are the vendor's, and so are the values of the statuses,
// layouts and data types.
#ifndef PRESIL_CNNL_H_
#define PRESIL_CNNL_H_

#include <stdbool.h>

#include "cn_api.h"
#include "cnrt.h"

#define CNNL_DIM_MAX 8

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  CNNL_STATUS_SUCCESS = 0,
  CNNL_STATUS_NOT_INITIALIZED = 1,
  CNNL_STATUS_ALLOC_FAILED = 2,
  CNNL_STATUS_BAD_PARAM = 3,
  CNNL_STATUS_INTERNAL_ERROR = 4,
  CNNL_STATUS_ARCH_MISMATCH = 5,
  CNNL_STATUS_EXECUTION_FAILED = 6,
  CNNL_STATUS_NOT_SUPPORTED = 7,
  CNNL_STATUS_NUMERICAL_OVERFLOW = 8
} cnnlStatus_t;

typedef enum {
  CNNL_LAYOUT_NCHW = 0,
  CNNL_LAYOUT_NHWC = 1,
  CNNL_LAYOUT_HWCN = 2,
  CNNL_LAYOUT_NDHWC = 3,
  CNNL_LAYOUT_ARRAY = 4,
  CNNL_LAYOUT_NCDHW = 5,
  CNNL_LAYOUT_TNC = 6,
  CNNL_LAYOUT_NTC = 7,
  CNNL_LAYOUT_NC = 8,
  CNNL_LAYOUT_NLC = 9,
  CNNL_LAYOUT_NCL = 10
} cnnlTensorLayout_t;

typedef enum {
  CNNL_DTYPE_INVALID = 0,
  CNNL_DTYPE_HALF = 1,
  CNNL_DTYPE_FLOAT = 2,
  CNNL_DTYPE_INT8 = 3,
  CNNL_DTYPE_INT16 = 4,
  CNNL_DTYPE_INT31 = 5,
  CNNL_DTYPE_INT32 = 6,
  CNNL_DTYPE_UINT8 = 7,
  CNNL_DTYPE_BOOL = 8,
  CNNL_DTYPE_INT64 = 9,
  CNNL_DTYPE_UINT32 = 11,
  CNNL_DTYPE_UINT64 = 12,
  CNNL_DTYPE_UINT16 = 13,
  CNNL_DTYPE_DOUBLE = 14,
  CNNL_DTYPE_COMPLEX_HALF = 15,
  CNNL_DTYPE_COMPLEX_FLOAT = 16,
  CNNL_DTYPE_BFLOAT16 = 17
} cnnlDataType_t;

// Where a scalar argument is.
typedef enum { CNNL_POINTER_MODE_HOST, CNNL_POINTER_MODE_DEVICE } cnnlPointerMode_t;

typedef struct cnnlContext* cnnlHandle_t;
typedef struct cnnlTensorStruct* cnnlTensorDescriptor_t;
typedef struct cnnlTransposeStruct* cnnlTransposeDescriptor_t;

const char* cnnlGetErrorString(cnnlStatus_t status);

// Handles. A new one uses the default queue.
cnnlStatus_t cnnlCreate(cnnlHandle_t* handle);
cnnlStatus_t cnnlDestroy(cnnlHandle_t handle);
cnnlStatus_t cnnlSetQueue(cnnlHandle_t handle, cnrtQueue_t queue);
cnnlStatus_t cnnlGetQueue(cnnlHandle_t handle, cnrtQueue_t* queue);

// Tensor descriptors. Strides count elements; without them, the last dimension runs fastest and
// there are no gaps. A getter skips each result whose pointer is null.
cnnlStatus_t cnnlCreateTensorDescriptor(cnnlTensorDescriptor_t* tensor);
cnnlStatus_t cnnlDestroyTensorDescriptor(cnnlTensorDescriptor_t tensor);
cnnlStatus_t cnnlSetTensorDescriptor(cnnlTensorDescriptor_t tensor, cnnlTensorLayout_t layout,
                                     cnnlDataType_t type, int rank, const int sizes[]);
cnnlStatus_t cnnlSetTensorDescriptor_v2(cnnlTensorDescriptor_t tensor, cnnlTensorLayout_t layout,
                                        cnnlDataType_t type, int rank, const int64_t sizes[]);
cnnlStatus_t cnnlSetTensorDescriptorEx(cnnlTensorDescriptor_t tensor, cnnlTensorLayout_t layout,
                                       cnnlDataType_t type, int rank, const int sizes[],
                                       const int strides[]);
cnnlStatus_t cnnlSetTensorDescriptorEx_v2(cnnlTensorDescriptor_t tensor, cnnlTensorLayout_t layout,
                                          cnnlDataType_t type, int rank, const int64_t sizes[],
                                          const int64_t strides[]);
cnnlStatus_t cnnlGetTensorDescriptorEx_v2(cnnlTensorDescriptor_t tensor, cnnlTensorLayout_t* layout,
                                          cnnlDataType_t* type, int* rank, int64_t sizes[],
                                          int64_t strides[]);

// Sets each element to `value`, which has the tensor's type.
cnnlStatus_t cnnlFill_v3(cnnlHandle_t handle, cnnlPointerMode_t mode, const void* value,
                         cnnlTensorDescriptor_t output_tensor, void* output);

// Copies between tensors of one shape and type. Their strides may differ.
cnnlStatus_t cnnlCopy_v2(cnnlHandle_t handle, cnnlTensorDescriptor_t input_tensor,
                         const void* input, cnnlTensorDescriptor_t output_tensor, void* output,
                         void* workspace, size_t workspace_bytes);

// Dimension i of the output is dimension order[i] of the input. presil needs no workspace.
cnnlStatus_t cnnlCreateTransposeDescriptor(cnnlTransposeDescriptor_t* transpose);
cnnlStatus_t cnnlDestroyTransposeDescriptor(cnnlTransposeDescriptor_t transpose);
cnnlStatus_t cnnlSetTransposeDescriptor(cnnlTransposeDescriptor_t transpose, int rank,
                                        const int order[]);
cnnlStatus_t cnnlGetTransposeWorkspaceSize(cnnlHandle_t handle, cnnlTensorDescriptor_t input_tensor,
                                           cnnlTransposeDescriptor_t transpose, size_t* bytes);
cnnlStatus_t cnnlTranspose_v2(cnnlHandle_t handle, cnnlTransposeDescriptor_t transpose,
                              cnnlTensorDescriptor_t input_tensor, const void* input,
                              cnnlTensorDescriptor_t output_tensor, void* output, void* workspace,
                              size_t workspace_bytes);

#include "cnnl_operator_descriptors.h"

#define PRESIL_CNNL_UNSUPPORTED(name, ...) cnnlStatus_t name(__VA_ARGS__);
#include "cnnl_unsupported.h"
#undef PRESIL_CNNL_UNSUPPORTED

#ifdef __cplusplus
}
#endif

#endif  // PRESIL_CNNL_H_
