// The descriptors of the CNNL operators that presil does not compute. They can be created, set and
// destroyed, so that a program runs until it needs the operator. cnnl.h includes this.
//
// No public source gives the values of these enumerators, so they may differ from the vendor's.
#ifndef PRESIL_CNNL_OPERATOR_DESCRIPTORS_H_
#define PRESIL_CNNL_OPERATOR_DESCRIPTORS_H_

typedef enum { CNNL_NOT_PROPAGATE_NAN, CNNL_PROPAGATE_NAN } cnnlNanPropagation_t;
typedef enum { CNNL_SCATTERND_ADD, CNNL_SCATTERND_UPDATE } cnnlScatterNdMode_t;
typedef enum {
  CNNL_POOLING_MAX,
  CNNL_POOLING_AVERAGE_COUNT_INCLUDE_PADDING,
  CNNL_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING,
  CNNL_POOLING_FIXED
} cnnlPoolingMode_t;

// Deformable convolution.
typedef struct cnnlDCNStruct* cnnlDCNDescriptor_t;
cnnlStatus_t cnnlCreateDCNDescriptor(cnnlDCNDescriptor_t* dcn);
cnnlStatus_t cnnlDestroyDCNDescriptor(cnnlDCNDescriptor_t dcn);
cnnlStatus_t cnnlSetDCNDescriptor(cnnlDCNDescriptor_t dcn, int rank, const int pad[],
                                  const int stride[], const int dilation[], int deformable_groups,
                                  int convolution_groups, int im2col_step,
                                  cnnlDataType_t compute_type);

// Matrix products.
typedef enum {
  CNNL_MATMUL_DESC_COMPUTE_TYPE,
  CNNL_MATMUL_DESC_TRANSA,
  CNNL_MATMUL_DESC_TRANSB,
  CNNL_MATMUL_ALLOW_TF32
} cnnlMatMulDescAttribute_t;
typedef struct cnnlMatMulStruct* cnnlMatMulDescriptor_t;
typedef struct cnnlMatMulAlgoStruct* cnnlMatMulAlgo_t;
typedef struct cnnlMatMulHeuristicResult* cnnlMatMulHeuristicResult_t;
typedef struct cnnlMatMulPrefer* cnnlMatMulPrefer_t;
cnnlStatus_t cnnlCreateMatMulDescriptor(cnnlMatMulDescriptor_t* matmul);
cnnlStatus_t cnnlDestroyMatMulDescriptor(cnnlMatMulDescriptor_t matmul);
cnnlStatus_t cnnlSetMatMulDescAttr(cnnlMatMulDescriptor_t matmul,
                                   cnnlMatMulDescAttribute_t attribute, const void* value,
                                   size_t bytes);
cnnlStatus_t cnnlCreateMatMulAlgo(cnnlMatMulAlgo_t* algorithm);
cnnlStatus_t cnnlDestroyMatMulAlgo(cnnlMatMulAlgo_t algorithm);
cnnlStatus_t cnnlCreateMatMulHeuristicResult(cnnlMatMulHeuristicResult_t* result);
cnnlStatus_t cnnlDestroyMatMulHeuristicResult(cnnlMatMulHeuristicResult_t result);

// Non-maximum suppression.
typedef enum { CNNL_NMS_BOX_DIAGONAL, CNNL_NMS_BOX_CENTER } cnnlNmsBoxPointMode_t;
typedef enum {
  CNNL_NMS_OUTPUT_TARGET_INDICES,
  CNNL_NMS_OUTPUT_TARGET_CONFIDENCE_AND_POS_1,
  CNNL_NMS_OUTPUT_TARGET_CONFIDENCE_AND_POS_2,
  CNNL_NMS_OUTPUT_TARGET_BATCH_AND_CLASS
} cnnlNmsOutputMode_t;
typedef enum {
  CNNL_NMS_DESC_IOU_THRESHOLD,
  CNNL_NMS_DESC_INPUT_LAYOUT,
  CNNL_NMS_DESC_MAX_OUTPUT_SIZE,
  CNNL_NMS_DESC_CONFIDENCE_THRESHOLD,
  CNNL_NMS_DESC_OUTPUT_MODE,
  CNNL_NMS_DESC_OFFSET,
  CNNL_NMS_DESC_BOX_MODE,
  CNNL_NMS_DESC_PAD_TO_MAX_OUTPUT_SIZE
} cnnlNmsDescAttribute_t;
typedef struct cnnlNmsStruct* cnnlNmsDescriptor_t;
cnnlStatus_t cnnlCreateNmsDescriptor(cnnlNmsDescriptor_t* nms);
cnnlStatus_t cnnlDestroyNmsDescriptor(cnnlNmsDescriptor_t nms);
cnnlStatus_t cnnlSetNmsDescAttr(cnnlNmsDescriptor_t nms, cnnlNmsDescAttribute_t attribute,
                                const void* value, size_t bytes);

// Elementwise arithmetic.
typedef enum { CNNL_OP_TENSOR_ADD, CNNL_OP_TENSOR_SUB, CNNL_OP_TENSOR_MUL } cnnlOpTensorDesc_t;
typedef struct cnnlOpTensorStruct* cnnlOpTensorDescriptor_t;
cnnlStatus_t cnnlCreateOpTensorDescriptor(cnnlOpTensorDescriptor_t* operation);
cnnlStatus_t cnnlDestroyOpTensorDescriptor(cnnlOpTensorDescriptor_t operation);
cnnlStatus_t cnnlSetOpTensorDescriptor(cnnlOpTensorDescriptor_t operation, cnnlOpTensorDesc_t kind,
                                       cnnlDataType_t compute_type, cnnlNanPropagation_t nans);

// Reductions.
typedef enum { CNNL_REDUCE_ADD } cnnlReduceOp_t;
typedef enum { CNNL_REDUCE_NO_INDICES } cnnlReduceIndices_t;
typedef enum { CNNL_32BIT_INDICES, CNNL_16BIT_INDICES } cnnlIndicesType_t;
typedef struct cnnlReduceStruct* cnnlReduceDescriptor_t;
cnnlStatus_t cnnlCreateReduceDescriptor(cnnlReduceDescriptor_t* reduce);
cnnlStatus_t cnnlDestroyReduceDescriptor(cnnlReduceDescriptor_t reduce);
cnnlStatus_t cnnlSetReduceDescriptor_v2(cnnlReduceDescriptor_t reduce, const int axes[],
                                        int axis_count, cnnlReduceOp_t kind,
                                        cnnlDataType_t compute_type, cnnlNanPropagation_t nans,
                                        cnnlReduceIndices_t indices, cnnlIndicesType_t index_type,
                                        float power);

// RoI alignment.
typedef struct cnnlRoiAlignStruct* cnnlRoiAlignDescriptor_t;
cnnlStatus_t cnnlCreateRoiAlignDescriptor(cnnlRoiAlignDescriptor_t* roi_align);
cnnlStatus_t cnnlDestroyRoiAlignDescriptor(cnnlRoiAlignDescriptor_t roi_align);
cnnlStatus_t cnnlSetRoiAlignDescriptor_v2(cnnlRoiAlignDescriptor_t roi_align, int pooled_height,
                                          int pooled_width, int sampling_ratio, float spatial_scale,
                                          int pool_mode, bool aligned);

// Unique elements.
typedef enum { CNNL_UNSORT_FORWARD, CNNL_SORT_ASCEND, CNNL_UNSORT_REVERSE } cnnlUniqueSort_t;
typedef struct cnnlUniqueStruct* cnnlUniqueDescriptor_t;
cnnlStatus_t cnnlCreateUniqueDescriptor(cnnlUniqueDescriptor_t* unique);
cnnlStatus_t cnnlDestroyUniqueDescriptor(cnnlUniqueDescriptor_t unique);
cnnlStatus_t cnnlSetUniqueDescriptor(cnnlUniqueDescriptor_t unique, cnnlUniqueSort_t order,
                                     int dimension, bool return_inverse, bool return_counts);

#endif  // PRESIL_CNNL_OPERATOR_DESCRIPTORS_H_
