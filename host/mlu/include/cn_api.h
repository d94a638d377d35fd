// The part of the Cambricon driver API that libraries use to size their launches, and that
// mlu-ops' tests call. Names and values are the vendor's.
#ifndef PRESIL_CN_API_H_
#define PRESIL_CN_API_H_

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  CN_SUCCESS = 0,
  CN_ERROR_INVALID_VALUE = 100006,
  CN_OPS_ERROR_NOT_SUPPORTED = 100050,
  CN_MEMORY_ERROR_OUT_OF_MEMORY = 100100
} CNresult;

typedef struct CNctx_st* CNcontext;
typedef struct CNqueue_st* CNqueue;
typedef uint64_t CNdev;
typedef uint64_t CNaddr;  // of device memory

// Sizes are in bytes, rates in kHz and the width in bits.
typedef enum {
  CN_DEVICE_ATTRIBUTE_MAX_BLOCK_TASK_DIM_X = 0x201,
  CN_DEVICE_ATTRIBUTE_MAX_BLOCK_TASK_DIM_Y = 0x202,
  CN_DEVICE_ATTRIBUTE_MAX_BLOCK_TASK_DIM_Z = 0x203,
  CN_DEVICE_ATTRIBUTE_MAX_CLUSTER_COUNT = 0x205,
  CN_DEVICE_ATTRIBUTE_MAX_CORE_COUNT_PER_CLUSTER = 0x206,
  CN_DEVICE_ATTRIBUTE_MLU_ISA_VERSION = 0x20a,
  CN_DEVICE_ATTRIBUTE_MAX_L2_CACHE_SIZE = 0x301,
  CN_DEVICE_ATTRIBUTE_NRAM_SIZE_PER_CORE = 0x302,
  CN_DEVICE_ATTRIBUTE_WEIGHT_RAM_SIZE_PER_CORE = 0x303,
  CN_DEVICE_ATTRIBUTE_MAX_SHARED_RAM_SIZE_PER_CLUSTER = 0x306,
  CN_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE = 0x309,
  CN_DEVICE_ATTRIBUTE_LINEAR_MAPPING_SUPPORTED = 0x310,
  CN_DEVICE_ATTRIBUTE_LINEAR_RECOMMEND_GRANULARITY = 0x311,
  CN_DEVICE_ATTRIBUTE_CLUSTER_CLOCK_RATE = 0x402,
  CN_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE = 0x403,
  CN_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH = 0x404
} CNdevice_attribute;

typedef enum { CN_MEM_ATTRIBUTE_ISLINEAR = 0x18 } CNmem_attribute;  // an int

typedef enum cn_kernel_class {
  CN_KERNEL_CLASS_BLOCK = 1,
  CN_KERNEL_CLASS_UNION = 4,
  CN_KERNEL_CLASS_UNION2 = 8,
  CN_KERNEL_CLASS_UNION4 = 16,
  CN_KERNEL_CLASS_UNION8 = 32,
  CN_KERNEL_CLASS_UNION16 = 64,
  CN_KERNEL_CLASS_NONE = 0xFF
} KernelClass;

typedef enum {
  CN_CTX_CONFIG_VISIBLE_CLUSTER = 0,
  CN_CTX_CONFIG_VISIBLE_CLUSTER_NUM = 1,
  CN_CTX_CONFIG_UNION_LIMIT = 2
} CNctxConfigParamType;

typedef union {
  uint64_t visibleCluster;  // a bit for each
  uint64_t visibleClusterNumber;
  KernelClass unionLimit;
} CNctxConfigParam;

CNresult cnInit(unsigned int flags);
CNresult cnGetErrorString(CNresult result, const char** meaning);
CNresult cnGetLibVersion(int* major, int* minor, int* patch);
CNresult cnGetDriverVersion(int* major, int* minor, int* patch);
CNresult cnDeviceGet(CNdev* device, int ordinal);
CNresult cnDeviceGetName(char* name, int size, CNdev device);
CNresult cnDeviceGetAttribute(int* value, CNdevice_attribute attribute, CNdev device);
CNresult cnCtxGetDevice(CNdev* device);
CNresult cnSharedContextAcquire(CNcontext* context, CNdev device);
CNresult cnQueueGetContext(CNqueue queue, CNcontext* context);
// How many jobs of that class run side by side.
CNresult cnGetCtxMaxParallelUnionTasks(CNcontext context, KernelClass kind, int* jobs);
CNresult cnCtxGetCurrent(CNcontext* context);
CNresult cnGetCtxConfigParam(CNcontext context, CNctxConfigParamType type, CNctxConfigParam* value);
// A program always has the whole chip, so a lower limit is an `unsupported` finding.
CNresult cnSetCtxConfigParam(CNcontext context, CNctxConfigParamType type,
                             const CNctxConfigParam* value);

// Memory. Constant memory is the same as that of cnrtMalloc.
CNresult cnMallocConstant(CNaddr* address, uint64_t bytes);
CNresult cnFree(CNaddr address);
CNresult cnGetMemAttribute(void* value, CNmem_attribute attribute, CNaddr address);

#ifdef __cplusplus
}
#endif

#endif  // PRESIL_CN_API_H_
