// The Cambricon runtime API, as far as presil provides it. Names and values are the vendor's.
// So is the include guard, which keeps out a copy of their header that a project carries.
#ifndef __CNRT_H
#define __CNRT_H  // NOLINT(bugprone-reserved-identifier)

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CNRT_MAJOR_VERSION 6
#define CNRT_MINOR_VERSION 7
#define CNRT_PATCH_VERSION 0
#define CNRT_VERSION (CNRT_MAJOR_VERSION * 10000 + CNRT_MINOR_VERSION * 100 + CNRT_PATCH_VERSION)

#ifdef __cplusplus
extern "C" {
#endif

// Each result: its name, value and meaning.
#define PRESIL_CNRT_RESULTS(X)                                                           \
  X(cnrtSuccess, 0, "no error")                                                          \
  X(cnrtErrorNotReady, 1, "the work has not finished")                                   \
  X(cnrtErrorInit, 100002, "the runtime could not start")                                \
  X(cnrtErrorNoDevice, 100004, "there is no device")                                     \
  X(cnrtErrorDeviceInvalid, 100005, "there is no device of that number")                 \
  X(cnrtErrorArgsInvalid, 100006, "an argument is invalid")                              \
  X(cnrtErrorSys, 100007, "a system call failed")                                        \
  X(cnrtErrorSysNoMem, 100010, "the host is out of memory")                              \
  X(cnrtErrorInvalidResourceHandle, 100014, "no such queue or notifier")                 \
  X(cnrtErrorIllegalState, 100015, "a resource is in the wrong state")                   \
  X(cnrtErrorNotSupport, 100050, "not supported")                                        \
  X(cnrtErrorOpsNotPermitted, 100051, "not permitted")                                   \
  X(cnrtErrorQueue, 100060, "the queue has failed")                                      \
  X(cnrtErrorNoMem, 100100, "the device is out of memory")                               \
  X(cnrtErrorAssert, 100128, "an assertion in a kernel failed")                          \
  X(cnrtErrorKernelTrap, 100132, "a kernel was stopped before its end")                  \
  X(cnrtErrorKernelUserTrap, 100133, "a kernel reached a trap of its own")               \
  X(cnrtErrorNotFound, 100301, "there is no such resource")                              \
  X(cnrtErrorInvalidKernel, 100302, "the kernel's handle is invalid")                    \
  X(cnrtErrorUnsupportedKernelVersion, 100303, "the kernel is from an unknown compiler") \
  X(cnrtErrorQueueCaptureUnsupported, 100360, "not possible during a capture")           \
  X(cnrtErrorQueueCaptureInvalidated, 100361, "an earlier error ended the capture")      \
  X(cnrtErrorQueueCaptureWrongThread, 100362, "another thread began the capture")        \
  X(cnrtErrorQueueCaptureMerged, 100363, "two captures were merged")                     \
  X(cnrtErrorQueueCaptureUnjoined, 100364, "a branch of the capture was not joined")     \
  X(cnrtErrorQueueCaptureIsolation, 100365, "a dependency leaves the capture")           \
  X(cnrtErrorQueueCaptureUnmatched, 100366, "the capture began on another queue")        \
  X(cnrtErrorTaskTopoEntityUpdateFailure, 100400, "the task graph cannot be updated")    \
  X(cnrtErrorNoKernel, 101312, "there is no such kernel")                                \
  X(cnrtErrorNoModule, 101315, "there is no such module")                                \
  X(cnrtErrorSetOnActiveProcess, 632002, "the device is already in use")                 \
  X(cnrtErrorDevice, 632006, "the resource is another device's")                         \
  X(cnrtErrorNoAttribute, 632009, "there is no such attribute")                          \
  X(cnrtErrorMemcpyDirectionInvalid, 632013, "the copy's direction is invalid")          \
  X(cnrtErrorBusy, 632014, "the work is still running")                                  \
  X(cnrtErrorCndrvFuncCall, 632015, "the driver refused the call")                       \
  X(cnrtErrorCndevFuncCall, 632017, "the management library refused the call")           \
  X(cnrtErrorNoCnrtContext, 632019, "there is no context")                               \
  X(cnrtErrorCndrvFuncNotFound, 632020, "the driver lacks that function")                \
  X(cnrtErrorInvalidSymbol, 632100, "there is no such symbol")                           \
  X(cnrtErrorUnknown, 999991, "unknown error")

#define PRESIL_CNRT_ENUMERATOR(name, value, meaning) name = (value),
typedef enum {
  PRESIL_CNRT_RESULTS(PRESIL_CNRT_ENUMERATOR) cnrtErrorMax,
  CNRT_RET_SUCCESS = 0
} cnrtRet_t;
#undef PRESIL_CNRT_ENUMERATOR

typedef struct {
  unsigned int x, y, z;
} cnrtDim3_t;

// The value is the number of compute cores in a job.
typedef enum {
  cnrtFuncTypeBlock = 1,
  cnrtFuncTypeUnion1 = 4,
  cnrtFuncTypeUnion2 = 8,
  cnrtFuncTypeUnion4 = 16,
  cnrtFuncTypeUnion8 = 32,
  cnrtFuncTypeUnion16 = 64,
  cnrtFuncTypeMutable = -1,
  cnrtFuncTypeBlock0 = 1,
  cnrtJobTypeBlock = 1,
  cnrtJobTypeUnion1 = 4,
  cnrtJobTypeUnion2 = 8,
  cnrtJobTypeUnion4 = 16,
  CNRT_FUNC_TYPE_BLOCK = 1,
  CNRT_FUNC_TYPE_UNION1 = 4,
  CNRT_FUNC_TYPE_UNION2 = 8,
  CNRT_FUNC_TYPE_UNION4 = 16,
  CNRT_FUNC_TYPE_UNION8 = 32,
  CNRT_FUNC_TYPE_UNION16 = 64,
  CNRT_FUNC_TYPE_MUTABLE = -1
} cnrtFunctionType_t;
typedef cnrtFunctionType_t cnrtJobType_t;

typedef enum {
  cnrtMemcpyHostToDev = 0,
  cnrtMemcpyDevToDev = 1,
  cnrtMemcpyDevToHost = 2,
  cnrtMemcpyHostToHost = 3,
  cnrtMemcpyPeerToPeer = 4,
  cnrtMemcpyNoDirection = 5,
  CNRT_MEM_TRANS_DIR_HOST2DEV = 0,
  CNRT_MEM_TRANS_DIR_DEV2DEV = 1,
  CNRT_MEM_TRANS_DIR_DEV2HOST = 2,
  CNRT_MEM_TRANS_DIR_HOST2HOST = 3,
  CNRT_MEM_TRANS_DIR_PEER2PEER = 4,
  CNRT_MEM_TRANS_DIR_NODIR = 5
} cnrtMemTransDir_t;

typedef enum cnrtDataType {
  cnrtInvalid = 0x0,
  cnrtFloat16 = 0x12,
  cnrtFloat32 = 0x13,
  cnrtFloat64 = 0x14,
  cnrtInt8 = 0x21,
  cnrtInt16 = 0x22,
  cnrtInt32 = 0x23,
  cnrtInt64 = 0x24,
  cnrtUInt8 = 0x31,
  cnrtUInt16 = 0x32,
  cnrtUInt32 = 0x33,
  cnrtBool = 0x61,
  CNRT_INVALID = 0x0,
  CNRT_FLOAT16 = 0x12,
  CNRT_FLOAT32 = 0x13,
  CNRT_FLOAT64 = 0x14,
  CNRT_INT8 = 0x21,
  CNRT_INT16 = 0x22,
  CNRT_INT32 = 0x23,
  CNRT_UINT8 = 0x31,
  CNRT_UINT16 = 0x32,
  CNRT_UINT32 = 0x33,
  CNRT_BOOL = 0x61
} cnrtDataType_t;

typedef enum {
  cnrtAttrComputeCapabilityMajor = 0x01,
  cnrtAttrComputeCapabilityMinor = 0x02,
  cnrtAttrMaxDimX = 0x201,
  cnrtAttrMaxDimY = 0x202,
  cnrtAttrMaxDimZ = 0x203,
  cnrtAttrMaxClusterCountPerUnionTask = 0x204,
  cnrtAttrClusterCount = 0x205,
  cnrtAttrMcorePerCluster = 0x206,
  cnrtAttrMaxClusterPerUnionLimitTask = 0x209,
  cnrtAttrISAVersion = 0x20a,
  cnrtAttrNramSizePerMcore = 0x302,           // bytes
  cnrtAttrWramSizePerMcore = 0x303,           // bytes
  cnrtAttrSramSizePerMcore = 0x306,           // bytes, of a cluster
  cnrtAttrAvailableGlobalMemorySize = 0x312,  // MiB
  cnrtAttrIpuClockRate = 0x402,               // kHz
  cnrtAttrTotalMemSize = 0x405                // MiB
} cnrtDeviceAttr_t;

typedef struct {
  char name[256];
  int totalMem;  // MiB
  int major, minor;
  int maxDim[3];
  int ipuClockRate;  // kHz
  int clusterCount;
  int McorePerCluster;
  int maxClusterCountPerUnionTask;
  int NramSizePerMcore;
  int WramSizePerMcore;
  int SramSizePerMcore;
  int ISAVersion;
} cnrtDeviceProp_t;

typedef enum { cnrtMemTypeUnregistered, cnrtMemTypeHost, cnrtMemTypeDevice } cnrtMemType_t;

typedef enum {
  cnrtUvaNotSupport = -1,
  cnrtUvaUnknown,
  cnrtUvaUnCached,
  cnrtUvaCached
} cnrtUvaCacheMode_t;

typedef struct {
  cnrtMemType_t type;
  int device;
  size_t size;
  void* devicePointer;
  void* hostPointer;
  cnrtUvaCacheMode_t cacheMode;  // always unknown, since the host cannot map device memory
  void* deviceBasePointer;
} cnrtPointerAttributes_t;

typedef struct CNqueue_st* cnrtQueue_t;  // null is the default queue
typedef struct CNnotifier_st* cnrtNotifier_t;
#define cnrtQueuePerThread ((cnrtQueue_t)1)  // a queue of the calling thread's own
#define cnrtQueueLegacy ((cnrtQueue_t)2)     // the default queue

// Errors. Each thread keeps its last one, a launch's included, until cnrtGetLastError.
cnrtRet_t cnrtGetLastError(void);
cnrtRet_t cnrtPeekAtLastError(void);
const char* cnrtGetErrorName(cnrtRet_t result);
const char* cnrtGetErrorStr(cnrtRet_t result);

// Devices. There is one.
cnrtRet_t cnrtInit(unsigned int flags);
void cnrtDestroy(void);
cnrtRet_t cnrtGetLibVersion(int* major, int* minor, int* patch);
cnrtRet_t cnrtGetDeviceCount(unsigned int* count);
cnrtRet_t cnrtGetDevice(int* device);
cnrtRet_t cnrtSetDevice(int device);
cnrtRet_t cnrtDeviceGetAttribute(int* value, cnrtDeviceAttr_t attribute, int device);
cnrtRet_t cnrtGetDeviceProperties(cnrtDeviceProp_t* properties, int device);
cnrtRet_t cnrtDeviceGetPCIBusId(char* text, int size, int device);
cnrtRet_t cnrtSyncDevice(void);
cnrtRet_t cnrtDeviceReset(void);  // not modelled: an `unsupported` finding

// Memory.
cnrtRet_t cnrtMalloc(void** pointer, size_t bytes);
cnrtRet_t cnrtMallocConstant(void** pointer, size_t bytes);  // the same as cnrtMalloc
cnrtRet_t cnrtFree(void* pointer);
cnrtRet_t cnrtHostMalloc(void** pointer, size_t bytes);
cnrtRet_t cnrtFreeHost(void* pointer);
cnrtRet_t cnrtMemGetInfo(size_t* free_bytes, size_t* total_bytes);
cnrtRet_t cnrtPointerGetAttributes(cnrtPointerAttributes_t* attributes, const void* pointer);
cnrtRet_t cnrtMemcpy(void* dst, const void* src, size_t bytes, cnrtMemTransDir_t direction);
cnrtRet_t cnrtMemcpyAsync(void* dst, const void* src, size_t bytes, cnrtQueue_t queue,
                          cnrtMemTransDir_t direction);
cnrtRet_t cnrtMemcpyAsync_V2(void* dst, const void* src, size_t bytes, cnrtQueue_t queue,
                             cnrtMemTransDir_t direction);
cnrtRet_t cnrtMemcpyAsync_V3(void* dst, const void* src, size_t bytes, cnrtQueue_t queue,
                             cnrtMemTransDir_t direction);
cnrtRet_t cnrtMemset(void* pointer, int value, size_t bytes);
cnrtRet_t cnrtMemsetAsync(void* pointer, int value, size_t bytes, cnrtQueue_t queue);

// Queues.
cnrtRet_t cnrtQueueCreate(cnrtQueue_t* queue);
cnrtRet_t cnrtQueueDestroy(cnrtQueue_t queue);
cnrtRet_t cnrtQueueSync(cnrtQueue_t queue);
cnrtRet_t cnrtQueueQuery(cnrtQueue_t queue);
cnrtRet_t cnrtQueueWaitNotifier(cnrtNotifier_t notifier, cnrtQueue_t queue, unsigned int flags);

// Notifiers. They measure simulated time.
cnrtRet_t cnrtNotifierCreate(cnrtNotifier_t* notifier);
cnrtRet_t cnrtNotifierDestroy(cnrtNotifier_t notifier);
cnrtRet_t cnrtPlaceNotifier(cnrtNotifier_t notifier, cnrtQueue_t queue);
cnrtRet_t cnrtWaitNotifier(cnrtNotifier_t notifier);
cnrtRet_t cnrtQueryNotifier(cnrtNotifier_t notifier);
cnrtRet_t cnrtNotifierDuration(cnrtNotifier_t start, cnrtNotifier_t end, float* microseconds);
cnrtRet_t cnrtNotifierElapsedTime(cnrtNotifier_t start, cnrtNotifier_t end, float* milliseconds);

// Older names of the same.
cnrtRet_t cnrtCreateQueue(cnrtQueue_t* queue);
cnrtRet_t cnrtDestroyQueue(cnrtQueue_t queue);
cnrtRet_t cnrtSyncQueue(cnrtQueue_t queue);
cnrtRet_t cnrtCreateNotifier(cnrtNotifier_t* notifier);
cnrtRet_t cnrtDestroyNotifier(cnrtNotifier_t* notifier);

// Casts on the host, from a floating or integer type to a floating one. Only the roundings to
// nearest are there: rn takes ties to even, and rm away from zero. `quantized` may be null. If it
// is not, an integer i stands for (i - offset) * 2^position / scale.
typedef struct cnrtQuantizedParam* cnrtQuantizedParam_t;
cnrtRet_t cnrtCreateQuantizedParam(cnrtQuantizedParam_t* quantized, int position, float scale,
                                   int offset);
cnrtRet_t cnrtDestroyQuantizedParam(cnrtQuantizedParam_t quantized);
typedef enum {
  cnrtUnknown = 0,
  cnrtDouble = 0x1,
  cnrtFloat = 0x2,
  cnrtHalf = 0x3,
  cnrtBfloat = 0x4,
  cnrtUlonglong = 0x11,
  cnrtUint = 0x12,
  cnrtUshort = 0x13,
  cnrtUchar = 0x14,
  cnrtLonglong = 0x21,
  cnrtInt = 0x22,
  cnrtShort = 0x23,
  cnrtChar = 0x24,
  cnrtBoolean = 0x31
} cnrtDataType_V2_t;
typedef enum { cnrtRounding_rn = 0, cnrtRounding_rm = 5 } cnrtRoundingMode_t;
cnrtRet_t cnrtCastDataType_V2(const void* from, cnrtDataType_V2_t from_type, void* to,
                              cnrtDataType_V2_t to_type, int count, cnrtQuantizedParam_t quantized,
                              cnrtRoundingMode_t rounding);

#include "cnrt_v4.h"

// The compiler turns K<<<dim, type, queue>>>(arguments) into a call of K, whose host side stages
// the arguments, and then of presil_mlu_launch.
void presil_mlu_stage(const char* kernel, const void* arguments, size_t bytes);
void presil_mlu_launch(cnrtDim3_t dim, cnrtFunctionType_t type, cnrtQueue_t queue);

#ifdef __cplusplus
}
#endif

// Ends the program with a message unless the call succeeds.
#define CNRT_CHECK(call)                                                      \
  do {                                                                        \
    const cnrtRet_t cnrt_result_ = (call);                                    \
    if (cnrt_result_ != cnrtSuccess) {                                        \
      fprintf(stderr, "%s:%d: %s gave %s: %s\n", __FILE__, __LINE__, #call,   \
              cnrtGetErrorName(cnrt_result_), cnrtGetErrorStr(cnrt_result_)); \
      exit(EXIT_FAILURE);                                                     \
    }                                                                         \
  } while (0)

#endif  // __CNRT_H
