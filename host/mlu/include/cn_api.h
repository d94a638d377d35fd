// The part of the Cambricon driver API that libraries use to size their launches.
#ifndef PRESIL_CN_API_H_
#define PRESIL_CN_API_H_

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  CN_SUCCESS = 0,
  CN_ERROR_INVALID_VALUE = 100006,
  CN_OPS_ERROR_NOT_SUPPORTED = 100050
} CNresult;

typedef struct CNctx_st* CNcontext;
typedef struct CNqueue_st* CNqueue;
typedef unsigned long CNdev;

// Sizes are in bytes, rates in kHz and the width in bits.
typedef enum {
  CN_DEVICE_ATTRIBUTE_MLU_ISA_VERSION,
  CN_DEVICE_ATTRIBUTE_MAX_CLUSTER_COUNT,
  CN_DEVICE_ATTRIBUTE_MAX_CORE_COUNT_PER_CLUSTER,
  CN_DEVICE_ATTRIBUTE_NRAM_SIZE_PER_CORE,
  CN_DEVICE_ATTRIBUTE_WEIGHT_RAM_SIZE_PER_CORE,
  CN_DEVICE_ATTRIBUTE_MAX_SHARED_RAM_SIZE_PER_CLUSTER,
  CN_DEVICE_ATTRIBUTE_MAX_BLOCK_TASK_DIM_X,
  CN_DEVICE_ATTRIBUTE_MAX_BLOCK_TASK_DIM_Y,
  CN_DEVICE_ATTRIBUTE_MAX_BLOCK_TASK_DIM_Z,
  CN_DEVICE_ATTRIBUTE_CLUSTER_CLOCK_RATE,
  CN_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE,
  CN_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH,
  CN_DEVICE_ATTRIBUTE_MAX_L2_CACHE_SIZE,
  CN_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE,
} CNdevice_attribute;

typedef enum cn_kernel_class {
  CN_KERNEL_CLASS_BLOCK = 1,
  CN_KERNEL_CLASS_UNION = 4,
  CN_KERNEL_CLASS_UNION2 = 8,
  CN_KERNEL_CLASS_UNION4 = 16,
  CN_KERNEL_CLASS_UNION8 = 32,
  CN_KERNEL_CLASS_UNION16 = 64
} KernelClass;

typedef enum { CN_CTX_CONFIG_VISIBLE_CLUSTER_NUM, CN_CTX_CONFIG_UNION_LIMIT } CNctxConfigParamType;

typedef union {
  unsigned long visibleClusterNumber;
  KernelClass unionLimit;
} CNctxConfigParam;

CNresult cnInit(unsigned int flags);
CNresult cnGetErrorString(CNresult result, const char** meaning);
CNresult cnGetLibVersion(int* major, int* minor, int* patch);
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

#ifdef __cplusplus
}
#endif

#endif  // PRESIL_CN_API_H_
