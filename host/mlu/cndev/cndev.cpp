// The device management API, from what cnrt and the driver API say of the device.
#include "cndev.h"

#include <atomic>
#include <cmath>

#include "cn_api.h"
#include "cnrt.h"

namespace {

std::atomic<bool> initialised = false;

int attribute(CNdevice_attribute which) {
  int value = 0;
  cnDeviceGetAttribute(&value, which, 0);
  return value;
}

cndevRet_t check(const void* result, cndevDevice_t device) {
  if (!initialised) return CNDEV_ERROR_UNINITIALIZED;
  if (result == nullptr) return CNDEV_ERROR_INVALID_ARGUMENT;
  return device == 0 ? CNDEV_SUCCESS : CNDEV_ERROR_INVALID_DEVICE_ID;
}

// A call that fills in a struct whose `version` the caller has set.
template <typename Info, typename Work>
cndevRet_t query(Info* info, cndevDevice_t device, Work work) {
  if (const cndevRet_t problem = check(info, device); problem != CNDEV_SUCCESS) return problem;
  if (info->version != CNDEV_VERSION_5 && info->version != CNDEV_VERSION_6) {
    return CNDEV_ERROR_UNSUPPORTED_API_VERSION;
  }
  work();
  return CNDEV_SUCCESS;
}

}  // namespace

const char* cndevGetErrorString(cndevRet_t result) {
  switch (result) {
    case CNDEV_SUCCESS:
      return "no error";
    case CNDEV_ERROR_UNSUPPORTED_API_VERSION:
      return "the struct's version is not CNDEV_VERSION_5 or CNDEV_VERSION_6";
    case CNDEV_ERROR_UNINITIALIZED:
      return "cndevInit has not been called";
    case CNDEV_ERROR_INVALID_ARGUMENT:
      return "a pointer is null";
    case CNDEV_ERROR_INVALID_DEVICE_ID:
      return "the only device is number 0";
    case CNDEV_ERROR_INSUFFICIENT_SPACE:
      return "the array is too short";
  }
  return "unknown error";
}

cndevRet_t cndevInit(int /*reserved*/) {
  initialised = true;
  return CNDEV_SUCCESS;
}

cndevRet_t cndevRelease() {
  initialised = false;
  return CNDEV_SUCCESS;
}

cndevRet_t cndevGetDeviceCount(cndevCardInfo_t* cards) {
  return query(cards, 0, [=] { cnrtGetDeviceCount(&cards->number); });
}

cndevRet_t cndevGetDeviceHandleByIndex(int index, cndevDevice_t* device) {
  const cndevRet_t result = check(device, index);
  if (result == CNDEV_SUCCESS) *device = index;
  return result;
}

cndevRet_t cndevGetFrequencyInfo(cndevFrequencyInfo_t* frequencies, cndevDevice_t device) {
  return query(frequencies, device, [=] {
    frequencies->boardFreq = attribute(CN_DEVICE_ATTRIBUTE_CLUSTER_CLOCK_RATE) / 1000;
    frequencies->ddrFreq = attribute(CN_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / 1000;
  });
}

cndevRet_t cndevGetDDRInfo(cndevDDRInfo_t* memory, cndevDevice_t device) {
  return query(memory, device, [=] {
    memory->dataWidth = attribute(CN_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
    const double transfers_per_s = 2e3 * attribute(CN_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
    const double gb_per_s = transfers_per_s * memory->dataWidth / 8 / 1e9;
    const long tenths = std::lround(gb_per_s * 10);
    memory->bandWidth = tenths / 10;
    memory->bandWidthDecimal = tenths % 10;
  });
}

cndevRet_t cndevGetProcessInfo(unsigned* count, cndevProcessInfo_t* processes,
                               cndevDevice_t device) {
  if (const cndevRet_t problem = check(count, device); problem != CNDEV_SUCCESS) return problem;
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  cnrtMemGetInfo(&free_bytes, &total_bytes);
  const unsigned length = *count;
  *count = free_bytes < total_bytes ? 1 : 0;
  if (*count == 0) return CNDEV_SUCCESS;
  if (length == 0) return CNDEV_ERROR_INSUFFICIENT_SPACE;
  return query(processes, device, [=] {
    processes->pid = getpid();
    processes->physicalMemoryUsed = (total_bytes - free_bytes + 1023) / 1024;
  });
}
