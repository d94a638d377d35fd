// The CNNL calls that presil does not model. Each reports an `unsupported` finding, changes nothing
// and returns CNNL_STATUS_NOT_SUPPORTED. Their parameters are inferred from public callers.
//
// There is no include guard: cnnl.h declares the calls from this list, and presil defines them
// from it.

// Deformable convolution.
PRESIL_CNNL_UNSUPPORTED(cnnlGetDCNForwardWorkspaceSize, cnnlHandle_t handle,
                        cnnlDCNDescriptor_t dcn, cnnlTensorDescriptor_t input_tensor,
                        cnnlTensorDescriptor_t offset_tensor, cnnlTensorDescriptor_t mask_tensor,
                        cnnlTensorDescriptor_t filter_tensor, cnnlTensorDescriptor_t bias_tensor,
                        cnnlTensorDescriptor_t output_tensor, size_t* workspace_bytes)
PRESIL_CNNL_UNSUPPORTED(cnnlDCNForward, cnnlHandle_t handle, cnnlDCNDescriptor_t dcn,
                        cnnlTensorDescriptor_t input_tensor, const void* input,
                        cnnlTensorDescriptor_t offset_tensor, const void* offset,
                        cnnlTensorDescriptor_t mask_tensor, const void* mask,
                        cnnlTensorDescriptor_t filter_tensor, const void* filter,
                        cnnlTensorDescriptor_t bias_tensor, const void* bias, void* workspace,
                        size_t workspace_bytes, cnnlTensorDescriptor_t output_tensor, void* output)
PRESIL_CNNL_UNSUPPORTED(cnnlGetDCNBakcwardDataWorkspaceSize, cnnlHandle_t handle,
                        cnnlDCNDescriptor_t dcn, cnnlTensorDescriptor_t input_tensor,
                        cnnlTensorDescriptor_t offset_tensor, cnnlTensorDescriptor_t mask_tensor,
                        cnnlTensorDescriptor_t filter_tensor,
                        cnnlTensorDescriptor_t grad_output_tensor,
                        cnnlTensorDescriptor_t grad_input_tensor,
                        cnnlTensorDescriptor_t grad_offset_tensor,
                        cnnlTensorDescriptor_t grad_mask_tensor, size_t* workspace_bytes)
PRESIL_CNNL_UNSUPPORTED(cnnlDCNBackwardData, cnnlHandle_t handle, cnnlDCNDescriptor_t dcn,
                        cnnlTensorDescriptor_t input_tensor, const void* input,
                        cnnlTensorDescriptor_t offset_tensor, const void* offset,
                        cnnlTensorDescriptor_t mask_tensor, const void* mask,
                        cnnlTensorDescriptor_t filter_tensor, const void* filter,
                        cnnlTensorDescriptor_t grad_output_tensor, const void* grad_output,
                        void* workspace, size_t workspace_bytes,
                        cnnlTensorDescriptor_t grad_input_tensor, void* grad_input,
                        cnnlTensorDescriptor_t grad_offset_tensor, void* grad_offset,
                        cnnlTensorDescriptor_t grad_mask_tensor, void* grad_mask)
PRESIL_CNNL_UNSUPPORTED(cnnlGetDCNBackwardWeightWorkspaceSize, cnnlHandle_t handle,
                        cnnlDCNDescriptor_t dcn, cnnlTensorDescriptor_t input_tensor,
                        cnnlTensorDescriptor_t offset_tensor, cnnlTensorDescriptor_t mask_tensor,
                        cnnlTensorDescriptor_t grad_output_tensor,
                        cnnlTensorDescriptor_t grad_filter_tensor,
                        cnnlTensorDescriptor_t grad_bias_tensor, size_t* workspace_bytes)
PRESIL_CNNL_UNSUPPORTED(cnnlDCNBackwardWeight, cnnlHandle_t handle, cnnlDCNDescriptor_t dcn,
                        cnnlTensorDescriptor_t input_tensor, const void* input,
                        cnnlTensorDescriptor_t offset_tensor, const void* offset,
                        cnnlTensorDescriptor_t mask_tensor, const void* mask,
                        cnnlTensorDescriptor_t grad_output_tensor, const void* grad_output,
                        void* workspace, size_t workspace_bytes,
                        cnnlTensorDescriptor_t grad_filter_tensor, void* grad_filter,
                        cnnlTensorDescriptor_t grad_bias_tensor, void* grad_bias)

// Matrix products.
PRESIL_CNNL_UNSUPPORTED(cnnlGetMatMulAlgoHeuristic, cnnlHandle_t handle,
                        cnnlMatMulDescriptor_t matmul, cnnlTensorDescriptor_t a_tensor,
                        cnnlTensorDescriptor_t b_tensor, cnnlTensorDescriptor_t c_tensor,
                        cnnlTensorDescriptor_t d_tensor, cnnlMatMulPrefer_t preference, int wanted,
                        cnnlMatMulHeuristicResult_t results[], int* found)
PRESIL_CNNL_UNSUPPORTED(cnnlGetMatMulHeuristicResult, cnnlMatMulHeuristicResult_t result,
                        cnnlMatMulAlgo_t algorithm, size_t* workspace_bytes)
PRESIL_CNNL_UNSUPPORTED(cnnlMatMul_v2, cnnlHandle_t handle, cnnlMatMulDescriptor_t matmul,
                        cnnlMatMulAlgo_t algorithm, const void* alpha,
                        cnnlTensorDescriptor_t a_tensor, const void* a,
                        cnnlTensorDescriptor_t b_tensor, const void* b, const void* beta,
                        cnnlTensorDescriptor_t c_tensor, void* c, void* workspace,
                        size_t workspace_bytes, cnnlTensorDescriptor_t d_tensor, void* d)
PRESIL_CNNL_UNSUPPORTED(cnnlGetBatchMatMulExAlgoHeuristic, cnnlHandle_t handle,
                        cnnlMatMulDescriptor_t matmul, cnnlTensorDescriptor_t a_tensor,
                        cnnlTensorDescriptor_t b_tensor, cnnlTensorDescriptor_t c_tensor,
                        cnnlMatMulPrefer_t preference, int wanted,
                        cnnlMatMulHeuristicResult_t results[], int* found)
PRESIL_CNNL_UNSUPPORTED(cnnlGetBatchMatMulExHeuristicResult, cnnlMatMulHeuristicResult_t result,
                        cnnlMatMulAlgo_t algorithm, size_t* workspace_bytes)
PRESIL_CNNL_UNSUPPORTED(cnnlBatchMatMulEx, cnnlHandle_t handle, cnnlMatMulDescriptor_t matmul,
                        cnnlMatMulAlgo_t algorithm, const void* alpha,
                        cnnlTensorDescriptor_t a_tensor, const void* a,
                        cnnlTensorDescriptor_t b_tensor, const void* b, const void* beta,
                        cnnlTensorDescriptor_t c_tensor, void* c, void* workspace,
                        size_t workspace_bytes)

// Elementwise arithmetic and reductions.
PRESIL_CNNL_UNSUPPORTED(cnnlGetAddNWorkspaceSize, cnnlHandle_t handle,
                        const cnnlTensorDescriptor_t input_tensors[], uint32_t count,
                        cnnlTensorDescriptor_t output_tensor, size_t* workspace_bytes)
PRESIL_CNNL_UNSUPPORTED(cnnlAddN_v2, cnnlHandle_t handle,
                        const cnnlTensorDescriptor_t input_tensors[], const void* const inputs[],
                        uint32_t count, cnnlTensorDescriptor_t output_tensor, void* output,
                        void* workspace, size_t workspace_bytes)
PRESIL_CNNL_UNSUPPORTED(cnnlGetOpTensorWorkspaceSize, cnnlHandle_t handle,
                        cnnlTensorDescriptor_t a_tensor, cnnlTensorDescriptor_t b_tensor,
                        cnnlTensorDescriptor_t c_tensor, size_t* workspace_bytes)
PRESIL_CNNL_UNSUPPORTED(cnnlOpTensor, cnnlHandle_t handle, cnnlOpTensorDescriptor_t operation,
                        const void* alpha1, cnnlTensorDescriptor_t a_tensor, const void* a,
                        const void* alpha2, cnnlTensorDescriptor_t b_tensor, const void* b,
                        void* workspace, size_t workspace_bytes, const void* beta,
                        cnnlTensorDescriptor_t c_tensor, void* c)
PRESIL_CNNL_UNSUPPORTED(cnnlTransform_v2, cnnlHandle_t handle, cnnlPointerMode_t mode,
                        const void* alpha, cnnlTensorDescriptor_t input_tensor, const void* input,
                        const void* beta, cnnlTensorDescriptor_t output_tensor, void* output)
PRESIL_CNNL_UNSUPPORTED(cnnlGetReduceOpWorkspaceSize_v2, cnnlHandle_t handle,
                        cnnlTensorDescriptor_t input_tensor, cnnlTensorDescriptor_t output_tensor,
                        cnnlTensorDescriptor_t indices_tensor, cnnlReduceDescriptor_t reduce,
                        size_t* workspace_bytes)
PRESIL_CNNL_UNSUPPORTED(cnnlReduce_v2, cnnlHandle_t handle, cnnlReduceDescriptor_t reduce,
                        cnnlTensorDescriptor_t input_tensor, const void* input, const void* alpha,
                        const void* beta, void* workspace, size_t workspace_bytes,
                        cnnlTensorDescriptor_t output_tensor, void* output,
                        cnnlTensorDescriptor_t indices_tensor, void* indices)

// Selecting, joining and sorting.
PRESIL_CNNL_UNSUPPORTED(cnnlConcat, cnnlHandle_t handle, int count, int axis,
                        const cnnlTensorDescriptor_t input_tensors[], const void* const inputs[],
                        void* workspace, size_t workspace_bytes,
                        cnnlTensorDescriptor_t output_tensor, void* output)
PRESIL_CNNL_UNSUPPORTED(cnnlPad, cnnlHandle_t handle, cnnlTensorDescriptor_t input_tensor,
                        const void* input, const int paddings[], const void* value,
                        cnnlTensorDescriptor_t output_tensor, void* output)
PRESIL_CNNL_UNSUPPORTED(cnnlStridedSlice_v2, cnnlHandle_t handle,
                        cnnlTensorDescriptor_t input_tensor, const void* input,
                        const int64_t begin[], const int64_t end[], const int64_t stride[],
                        cnnlTensorDescriptor_t output_tensor, void* output)
PRESIL_CNNL_UNSUPPORTED(cnnlGatherNd_v2, cnnlHandle_t handle, int batch_dimensions,
                        cnnlTensorDescriptor_t input_tensor, const void* input,
                        cnnlTensorDescriptor_t indices_tensor, const void* indices,
                        cnnlTensorDescriptor_t output_tensor, void* output)
PRESIL_CNNL_UNSUPPORTED(cnnlScatterNd_v2, cnnlHandle_t handle, cnnlScatterNdMode_t mode,
                        cnnlTensorDescriptor_t indices_tensor, const void* indices,
                        cnnlTensorDescriptor_t updates_tensor, const void* updates,
                        cnnlTensorDescriptor_t input_tensor, const void* input,
                        cnnlTensorDescriptor_t output_tensor, void* output)
PRESIL_CNNL_UNSUPPORTED(cnnlGetTopKTensorWorkspaceSize, cnnlHandle_t handle,
                        cnnlTensorDescriptor_t input_tensor, int k, int dimension, bool largest,
                        cnnlTensorDescriptor_t output_tensor, cnnlTensorDescriptor_t indices_tensor,
                        size_t* workspace_bytes)
PRESIL_CNNL_UNSUPPORTED(cnnlTopKTensor_v3, cnnlHandle_t handle, cnnlTensorDescriptor_t input_tensor,
                        const void* input, int k, int dimension, bool largest, bool sorted,
                        bool lower_index_first, void* workspace, size_t workspace_bytes,
                        cnnlTensorDescriptor_t output_tensor, void* output,
                        cnnlTensorDescriptor_t indices_tensor, void* indices)
PRESIL_CNNL_UNSUPPORTED(cnnlGetUniqueWorkspaceSize, cnnlHandle_t handle,
                        cnnlUniqueDescriptor_t unique, cnnlTensorDescriptor_t input_tensor,
                        size_t* workspace_bytes)
PRESIL_CNNL_UNSUPPORTED(cnnlUnique_v2, cnnlHandle_t handle, cnnlUniqueDescriptor_t unique,
                        cnnlTensorDescriptor_t input_tensor, const void* input, void* workspace,
                        size_t workspace_bytes, int* output_count,
                        cnnlTensorDescriptor_t output_tensor, void* output,
                        cnnlTensorDescriptor_t indices_tensor, void* indices,
                        cnnlTensorDescriptor_t counts_tensor, void* counts)

// Detection.
PRESIL_CNNL_UNSUPPORTED(cnnlGetNmsWorkspaceSize_v4, cnnlHandle_t handle, cnnlNmsDescriptor_t nms,
                        cnnlTensorDescriptor_t boxes_tensor,
                        cnnlTensorDescriptor_t confidence_tensor, size_t* workspace_bytes)
PRESIL_CNNL_UNSUPPORTED(cnnlNms_v2, cnnlHandle_t handle, cnnlNmsDescriptor_t nms,
                        cnnlTensorDescriptor_t boxes_tensor, const void* boxes,
                        cnnlTensorDescriptor_t confidence_tensor, const void* confidence,
                        void* workspace, size_t workspace_bytes,
                        cnnlTensorDescriptor_t output_tensor, void* output, void* output_count)
PRESIL_CNNL_UNSUPPORTED(cnnlRoiAlign_v2, cnnlHandle_t handle, cnnlRoiAlignDescriptor_t roi_align,
                        cnnlTensorDescriptor_t input_tensor, const void* input,
                        cnnlTensorDescriptor_t boxes_tensor, const void* boxes,
                        cnnlTensorDescriptor_t output_tensor, void* output,
                        cnnlTensorDescriptor_t argmax_x_tensor, void* argmax_x,
                        cnnlTensorDescriptor_t argmax_y_tensor, void* argmax_y)
PRESIL_CNNL_UNSUPPORTED(cnnlRoiAlignBackward_v2, cnnlHandle_t handle,
                        cnnlTensorDescriptor_t grad_output_tensor, const void* grad_output,
                        cnnlTensorDescriptor_t boxes_tensor, const void* boxes,
                        cnnlTensorDescriptor_t argmax_x_tensor, const void* argmax_x,
                        cnnlTensorDescriptor_t argmax_y_tensor, const void* argmax_y,
                        float spatial_scale, int sampling_ratio, bool aligned, int pool_mode,
                        cnnlTensorDescriptor_t grad_input_tensor, void* grad_input)
PRESIL_CNNL_UNSUPPORTED(cnnlRoiPoolingForward, cnnlHandle_t handle, cnnlPoolingMode_t mode,
                        cnnlTensorDescriptor_t input_tensor, const void* input,
                        cnnlTensorDescriptor_t rois_tensor, const void* rois, float spatial_scale,
                        cnnlTensorDescriptor_t output_tensor, void* output, int* argmax)
PRESIL_CNNL_UNSUPPORTED(cnnlRoiPoolingBackward, cnnlHandle_t handle, cnnlPoolingMode_t mode,
                        cnnlTensorDescriptor_t grad_output_tensor, const void* grad_output,
                        cnnlTensorDescriptor_t rois_tensor, const void* rois,
                        cnnlTensorDescriptor_t argmax_tensor, const int* argmax,
                        float spatial_scale, cnnlTensorDescriptor_t grad_input_tensor,
                        void* grad_input)

// Synchronised batch normalisation.
PRESIL_CNNL_UNSUPPORTED(cnnlGetSyncBatchNormStatsWorkspaceSize, cnnlHandle_t handle,
                        cnnlTensorDescriptor_t x_tensor, size_t* workspace_bytes)
PRESIL_CNNL_UNSUPPORTED(cnnlSyncBatchNormStats_v2, cnnlHandle_t handle,
                        cnnlTensorDescriptor_t x_tensor, const void* x, void* workspace,
                        size_t workspace_bytes, float epsilon, cnnlTensorDescriptor_t mean_tensor,
                        void* mean, cnnlTensorDescriptor_t invstd_tensor, void* invstd)
PRESIL_CNNL_UNSUPPORTED(cnnlSyncBatchNormGatherStatsWithCounts, cnnlHandle_t handle,
                        cnnlTensorDescriptor_t all_means_tensor, const void* all_means,
                        cnnlTensorDescriptor_t all_invstds_tensor, const void* all_invstds,
                        cnnlTensorDescriptor_t moving_mean_tensor, void* moving_mean,
                        cnnlTensorDescriptor_t moving_variance_tensor, void* moving_variance,
                        float momentum, float epsilon, cnnlTensorDescriptor_t all_counts_tensor,
                        const void* all_counts, cnnlTensorDescriptor_t mean_tensor, void* mean,
                        cnnlTensorDescriptor_t invstd_tensor, void* invstd)
PRESIL_CNNL_UNSUPPORTED(cnnlSyncBatchNormElemt, cnnlHandle_t handle,
                        cnnlTensorDescriptor_t x_tensor, const void* x,
                        cnnlTensorDescriptor_t mean_tensor, const void* mean,
                        cnnlTensorDescriptor_t invstd_tensor, const void* invstd,
                        cnnlTensorDescriptor_t filter_tensor, const void* filter,
                        cnnlTensorDescriptor_t bias_tensor, const void* bias,
                        cnnlTensorDescriptor_t y_tensor, void* y)
PRESIL_CNNL_UNSUPPORTED(cnnlGetSyncBatchnormBackwardReduceWorkspaceSize, cnnlHandle_t handle,
                        cnnlTensorDescriptor_t x_tensor, size_t* workspace_bytes)
PRESIL_CNNL_UNSUPPORTED(cnnlSyncBatchnormBackwardReduce_v2, cnnlHandle_t handle,
                        cnnlTensorDescriptor_t dy_tensor, const void* dy,
                        cnnlTensorDescriptor_t x_tensor, const void* x,
                        cnnlTensorDescriptor_t mean_tensor, const void* mean,
                        cnnlTensorDescriptor_t invstd_tensor, const void* invstd, void* workspace,
                        size_t workspace_bytes, cnnlTensorDescriptor_t grad_filter_tensor,
                        void* grad_filter, cnnlTensorDescriptor_t grad_bias_tensor, void* grad_bias,
                        cnnlTensorDescriptor_t sum_dy_tensor, void* sum_dy,
                        cnnlTensorDescriptor_t sum_dy_xmu_tensor, void* sum_dy_xmu,
                        bool needs_input_grad0, bool needs_input_grad1, bool needs_input_grad2)
PRESIL_CNNL_UNSUPPORTED(cnnlSyncBatchNormBackwardElemt, cnnlHandle_t handle,
                        cnnlTensorDescriptor_t dy_tensor, const void* dy,
                        cnnlTensorDescriptor_t x_tensor, const void* x,
                        cnnlTensorDescriptor_t mean_tensor, const void* mean,
                        cnnlTensorDescriptor_t invstd_tensor, const void* invstd,
                        cnnlTensorDescriptor_t filter_tensor, const void* filter,
                        cnnlTensorDescriptor_t mean_dy_tensor, const void* mean_dy,
                        cnnlTensorDescriptor_t mean_dy_xmu_tensor, const void* mean_dy_xmu,
                        cnnlTensorDescriptor_t dx_tensor, void* dx)
PRESIL_CNNL_UNSUPPORTED(cnnlSyncBatchNormBackwardElemtV2, cnnlHandle_t handle,
                        cnnlTensorDescriptor_t dy_tensor, const void* dy,
                        cnnlTensorDescriptor_t x_tensor, const void* x,
                        cnnlTensorDescriptor_t mean_tensor, const void* mean,
                        cnnlTensorDescriptor_t invstd_tensor, const void* invstd,
                        cnnlTensorDescriptor_t filter_tensor, const void* filter,
                        cnnlTensorDescriptor_t sum_dy_tensor, const void* sum_dy,
                        cnnlTensorDescriptor_t sum_dy_xmu_tensor, const void* sum_dy_xmu,
                        cnnlTensorDescriptor_t count_tensor, const void* count,
                        cnnlTensorDescriptor_t dx_tensor, void* dx)
