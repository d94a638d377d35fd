// The calls of cnrt 4 that older programs and tutorials use. cnrt.h includes this.
#ifndef PRESIL_CNRT_V4_H_
#define PRESIL_CNRT_V4_H_

// Devices.
typedef uint64_t cnrtDev_t;
cnrtRet_t cnrtGetDeviceHandle(cnrtDev_t* device, int ordinal);
cnrtRet_t cnrtSetCurrentDevice(cnrtDev_t device);
cnrtRet_t cnrtGetCurrentDevice(cnrtDev_t* device);
cnrtRet_t cnrtGetCurrentOrdinal(unsigned int* ordinal);
cnrtRet_t cnrtGetVersion(unsigned int* version);

// Errors, queues and memory, under their older names.
#define CNRT_RET_ERR_NOT_READY cnrtErrorNotReady
#define CNRT_RET_ERR_INVALID cnrtErrorArgsInvalid
#define CNRT_RET_ERR_NOMEM cnrtErrorNoMem
#define CNRT_RET_ERR_NODEV cnrtErrorNoDevice
#define CNRT_RET_ERR_UNSUPPORTED cnrtErrorNotSupport
#define CNRT_MEMTYPE_DEFAULT cnrtMemTypeHost
#define CNRT_MEMTYPE_LOCKED cnrtMemTypeHost
cnrtRet_t cnrtGetLastErr(void);
cnrtRet_t cnrtPeekLastErr(void);
cnrtRet_t cnrtQueryQueue(cnrtQueue_t queue);
cnrtRet_t cnrtMallocHost(void** pointer, size_t bytes, cnrtMemType_t type);
cnrtRet_t cnrtMemsetD8(void* pointer, uint8_t value, size_t bytes);
cnrtRet_t cnrtMemsetD8Async(void* pointer, uint8_t value, size_t bytes, cnrtQueue_t queue);

// Launches. Add a kernel's arguments in order, each with its size; their bytes are copied.
typedef struct cnrtKernelParamsBuffer* cnrtKernelParamsBuffer_t;
cnrtRet_t cnrtGetKernelParamsBuffer(cnrtKernelParamsBuffer_t* params);
cnrtRet_t cnrtKernelParamsBufferAddParam(cnrtKernelParamsBuffer_t params, const void* data,
                                         size_t bytes);
cnrtRet_t cnrtDestroyKernelParamsBuffer(cnrtKernelParamsBuffer_t params);

typedef struct cnrtKernelInitParam* cnrtKernelInitParam_t;
cnrtRet_t cnrtCreateKernelInitParam(cnrtKernelInitParam_t* init);
cnrtRet_t cnrtInitKernelMemory(const void* kernel, cnrtKernelInitParam_t init);
cnrtRet_t cnrtDestroyKernelInitParamAndMemory(cnrtKernelInitParam_t init);

cnrtRet_t cnrtInvokeKernel_V2(const void* kernel, cnrtDim3_t dim, cnrtKernelParamsBuffer_t params,
                              cnrtFunctionType_t type, cnrtQueue_t queue);
cnrtRet_t cnrtInvokeKernel_V3(const void* kernel, cnrtKernelInitParam_t init, cnrtDim3_t dim,
                              cnrtKernelParamsBuffer_t params, cnrtFunctionType_t type,
                              cnrtQueue_t queue, void* extra);

// Numbers on the host. They round to nearest, and ties to even (assumed).
cnrtRet_t cnrtConvertFloatToHalf(uint16_t* half, float value);
cnrtRet_t cnrtConvertDoubleToHalf(uint16_t* half, double value);
cnrtRet_t cnrtConvertHalfToFloat(float* value, uint16_t half);
cnrtRet_t cnrtConvertHalfToDouble(double* value, uint16_t half);
int cnrtDataTypeSize(cnrtDataType_t type);
cnrtRet_t cnrtCastDataType(const void* from, cnrtDataType_t from_type, void* to,
                           cnrtDataType_t to_type, int count, cnrtQuantizedParam_t quantized);
// Orders `n` filters, a multiple of 64, for a plain copy into 64 banks of WRAM.
cnrtRet_t cnrtFilterReshape(void* dst, const void* src, int n, int h, int w, int c,
                            cnrtDataType_t type);

// The compiler calls this for each kernel: its address on the host, its name, how many bytes its
// arguments take, and the offset and size of each.
void presil_mlu_describe(const void* kernel, const char* key, uint32_t bytes,
                         const uint32_t* layout, uint32_t count);

#endif  // PRESIL_CNRT_V4_H_
