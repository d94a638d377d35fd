// The part of Cambricon's device management API that test programs use to choose a card and to rate
// it. Names and values are the vendor's; the structs have only the members that presil can fill.
#ifndef PRESIL_CNDEV_H_
#define PRESIL_CNDEV_H_

// Programs rely on the vendor's header to include these.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The caller sets each struct's `version` to one of these.
#define CNDEV_VERSION_5 5
#define CNDEV_VERSION_6 6

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  CNDEV_SUCCESS = 0,
  CNDEV_ERROR_UNSUPPORTED_API_VERSION = 3,
  CNDEV_ERROR_UNINITIALIZED = 4,
  CNDEV_ERROR_INVALID_ARGUMENT = 5,
  CNDEV_ERROR_INVALID_DEVICE_ID = 6,
  CNDEV_ERROR_INSUFFICIENT_SPACE = 9
} cndevRet_t;

typedef int32_t cndevDevice_t;

typedef struct {
  int version;
  unsigned number;
} cndevCardInfo_t;

typedef struct {
  int version;
  int boardFreq;  // MHz
  int ddrFreq;    // MHz
} cndevFrequencyInfo_t;

// The memory's rate in GB/s is written bandWidth.bandWidthDecimal, with one decimal.
typedef struct {
  int version;
  uint32_t dataWidth;  // bits
  uint32_t bandWidth;
  uint32_t bandWidthDecimal;
} cndevDDRInfo_t;

typedef struct {
  int version;
  unsigned pid;
  uint64_t physicalMemoryUsed;  // KiB
} cndevProcessInfo_t;

const char* cndevGetErrorString(cndevRet_t result);

// The other calls work from cndevInit until cndevRelease.
cndevRet_t cndevInit(int reserved);
cndevRet_t cndevRelease(void);

cndevRet_t cndevGetDeviceCount(cndevCardInfo_t* cards);
cndevRet_t cndevGetDeviceHandleByIndex(int index, cndevDevice_t* device);
cndevRet_t cndevGetFrequencyInfo(cndevFrequencyInfo_t* frequencies, cndevDevice_t device);
cndevRet_t cndevGetDDRInfo(cndevDDRInfo_t* memory, cndevDevice_t device);

// Lists the processes that hold device memory. Each process has a simulated card of its own, so
// that is at most the caller. `count` gives the array's length, and gets the number of processes.
cndevRet_t cndevGetProcessInfo(unsigned* count, cndevProcessInfo_t* processes,
                               cndevDevice_t device);

#ifdef __cplusplus
}
#endif

// Ends the program with a message unless the call succeeds.
#define cndevCheckErrors(call)                                             \
  do {                                                                     \
    const cndevRet_t cndev_result_ = (call);                               \
    if (cndev_result_ != CNDEV_SUCCESS) {                                  \
      fprintf(stderr, "%s:%d: %s failed: %s\n", __FILE__, __LINE__, #call, \
              cndevGetErrorString(cndev_result_));                         \
      exit(EXIT_FAILURE);                                                  \
    }                                                                      \
  } while (0)

#endif  // PRESIL_CNDEV_H_
