// The descriptors of the cnnl operators that presil does not compute. Nothing reads their settings,
// so only their lifetimes are followed.
#include "host/mlu/cnnl/library.h"

struct cnnlDCNStruct {};
struct cnnlMatMulStruct {};
struct cnnlMatMulAlgoStruct {};
struct cnnlMatMulHeuristicResult {};
struct cnnlNmsStruct {};
struct cnnlOpTensorStruct {};
struct cnnlReduceStruct {};
struct cnnlRoiAlignStruct {};
struct cnnlUniqueStruct {};

using namespace presil::cnnl;

namespace {

template <typename Object>
cnnlStatus_t require_live(const char* function, Object* handle) {
  return enter(function, [=](Runtime&) { find(handle); });
}

}  // namespace

cnnlStatus_t cnnlCreateDCNDescriptor(cnnlDCNDescriptor_t* dcn) { return create(__func__, dcn); }
cnnlStatus_t cnnlDestroyDCNDescriptor(cnnlDCNDescriptor_t dcn) { return destroy(__func__, dcn); }
cnnlStatus_t cnnlSetDCNDescriptor(cnnlDCNDescriptor_t dcn, int, const int*, const int*, const int*,
                                  int, int, int, cnnlDataType_t) {
  return require_live(__func__, dcn);
}

cnnlStatus_t cnnlCreateMatMulDescriptor(cnnlMatMulDescriptor_t* matmul) {
  return create(__func__, matmul);
}
cnnlStatus_t cnnlDestroyMatMulDescriptor(cnnlMatMulDescriptor_t matmul) {
  return destroy(__func__, matmul);
}
cnnlStatus_t cnnlSetMatMulDescAttr(cnnlMatMulDescriptor_t matmul, cnnlMatMulDescAttribute_t,
                                   const void*, size_t) {
  return require_live(__func__, matmul);
}

cnnlStatus_t cnnlCreateMatMulAlgo(cnnlMatMulAlgo_t* algorithm) {
  return create(__func__, algorithm);
}
cnnlStatus_t cnnlDestroyMatMulAlgo(cnnlMatMulAlgo_t algorithm) {
  return destroy(__func__, algorithm);
}

cnnlStatus_t cnnlCreateMatMulHeuristicResult(cnnlMatMulHeuristicResult_t* result) {
  return create(__func__, result);
}
cnnlStatus_t cnnlDestroyMatMulHeuristicResult(cnnlMatMulHeuristicResult_t result) {
  return destroy(__func__, result);
}

cnnlStatus_t cnnlCreateNmsDescriptor(cnnlNmsDescriptor_t* nms) { return create(__func__, nms); }
cnnlStatus_t cnnlDestroyNmsDescriptor(cnnlNmsDescriptor_t nms) { return destroy(__func__, nms); }
cnnlStatus_t cnnlSetNmsDescAttr(cnnlNmsDescriptor_t nms, cnnlNmsDescAttribute_t, const void*,
                                size_t) {
  return require_live(__func__, nms);
}

cnnlStatus_t cnnlCreateOpTensorDescriptor(cnnlOpTensorDescriptor_t* operation) {
  return create(__func__, operation);
}
cnnlStatus_t cnnlDestroyOpTensorDescriptor(cnnlOpTensorDescriptor_t operation) {
  return destroy(__func__, operation);
}
cnnlStatus_t cnnlSetOpTensorDescriptor(cnnlOpTensorDescriptor_t operation, cnnlOpTensorDesc_t,
                                       cnnlDataType_t, cnnlNanPropagation_t) {
  return require_live(__func__, operation);
}

cnnlStatus_t cnnlCreateReduceDescriptor(cnnlReduceDescriptor_t* reduce) {
  return create(__func__, reduce);
}
cnnlStatus_t cnnlDestroyReduceDescriptor(cnnlReduceDescriptor_t reduce) {
  return destroy(__func__, reduce);
}
cnnlStatus_t cnnlSetReduceDescriptor_v2(cnnlReduceDescriptor_t reduce, const int*, int,
                                        cnnlReduceOp_t, cnnlDataType_t, cnnlNanPropagation_t,
                                        cnnlReduceIndices_t, cnnlIndicesType_t, float) {
  return require_live(__func__, reduce);
}

cnnlStatus_t cnnlCreateRoiAlignDescriptor(cnnlRoiAlignDescriptor_t* roi_align) {
  return create(__func__, roi_align);
}
cnnlStatus_t cnnlDestroyRoiAlignDescriptor(cnnlRoiAlignDescriptor_t roi_align) {
  return destroy(__func__, roi_align);
}
cnnlStatus_t cnnlSetRoiAlignDescriptor_v2(cnnlRoiAlignDescriptor_t roi_align, int, int, int, float,
                                          int, bool) {
  return require_live(__func__, roi_align);
}

cnnlStatus_t cnnlCreateUniqueDescriptor(cnnlUniqueDescriptor_t* unique) {
  return create(__func__, unique);
}
cnnlStatus_t cnnlDestroyUniqueDescriptor(cnnlUniqueDescriptor_t unique) {
  return destroy(__func__, unique);
}
cnnlStatus_t cnnlSetUniqueDescriptor(cnnlUniqueDescriptor_t unique, cnnlUniqueSort_t, int, bool,
                                     bool) {
  return require_live(__func__, unique);
}
