// cnrt's devices and attributes.
#include <algorithm>

#include "host/mlu/cnrt/runtime.h"

using namespace presil::cnrt;

namespace {

void require_device(int device) {
  if (device != 0) throw Failure{cnrtErrorDeviceInvalid, "the only device is number 0"};
}

int attribute_of(const Driver& driver, cnrtDeviceAttr_t attribute) {
  const cnrtDeviceProp_t& chip = driver.properties();
  switch (attribute) {
    case cnrtAttrComputeCapabilityMajor:
      return chip.major;
    case cnrtAttrComputeCapabilityMinor:
      return chip.minor;
    case cnrtAttrMaxDimX:
    case cnrtAttrMaxDimY:
    case cnrtAttrMaxDimZ:
      return chip.maxDim[attribute - cnrtAttrMaxDimX];
    case cnrtAttrMaxClusterCountPerUnionTask:
    case cnrtAttrMaxClusterPerUnionLimitTask:
      return chip.maxClusterCountPerUnionTask;
    case cnrtAttrClusterCount:
      return chip.clusterCount;
    case cnrtAttrMcorePerCluster:
      return chip.McorePerCluster;
    case cnrtAttrISAVersion:
      return chip.ISAVersion;
    case cnrtAttrNramSizePerMcore:
      return chip.NramSizePerMcore;
    case cnrtAttrWramSizePerMcore:
      return chip.WramSizePerMcore;
    case cnrtAttrSramSizePerMcore:
      return chip.SramSizePerMcore;
    case cnrtAttrAvailableGlobalMemorySize:
      return static_cast<int>(driver.free_bytes() >> 20);
    case cnrtAttrIpuClockRate:
      return chip.ipuClockRate;
    case cnrtAttrTotalMemSize:
      return chip.totalMem;
  }
  throw Failure{cnrtErrorNoAttribute, "presil does not model that attribute"};
}

}  // namespace

cnrtRet_t cnrtInit(unsigned int) {
  return enter(__func__, [](Runtime&) {});
}

// The device lives as long as the process, so this only waits for it.
void cnrtDestroy() { cnrtSyncDevice(); }

cnrtRet_t cnrtGetLibVersion(int* major, int* minor, int* patch) {
  return enter(__func__, [=](Runtime&) {
    require(major != nullptr && minor != nullptr && patch != nullptr, "a pointer is null");
    *major = CNRT_MAJOR_VERSION;
    *minor = CNRT_MINOR_VERSION;
    *patch = CNRT_PATCH_VERSION;
  });
}

cnrtRet_t cnrtGetDeviceCount(unsigned int* count) {
  return enter(__func__, [=](Runtime&) {
    require(count != nullptr, "the pointer is null");
    *count = 1;
  });
}

cnrtRet_t cnrtGetDevice(int* device) {
  return enter(__func__, [=](Runtime&) {
    require(device != nullptr, "the pointer is null");
    *device = 0;
  });
}

cnrtRet_t cnrtSetDevice(int device) {
  return enter(__func__, [=](Runtime&) { require_device(device); });
}

cnrtRet_t cnrtDeviceGetAttribute(int* value, cnrtDeviceAttr_t attribute, int device) {
  return enter(__func__, [=](Runtime& runtime) {
    require(value != nullptr, "the pointer is null");
    require_device(device);
    *value = attribute_of(runtime.driver, attribute);
  });
}

cnrtRet_t cnrtGetDeviceProperties(cnrtDeviceProp_t* properties, int device) {
  return enter(__func__, [=](Runtime& runtime) {
    require(properties != nullptr, "the pointer is null");
    require_device(device);
    *properties = runtime.driver.properties();
  });
}

cnrtRet_t cnrtSyncDevice() {
  return enter(__func__, [](Runtime& runtime) { runtime.wait_for_all(); });
}

// The card is on no bus. libcndev.so answers for the driver's files under this address.
cnrtRet_t cnrtDeviceGetPCIBusId(char* text, int size, int device) {
  return enter(__func__, [=](Runtime&) {
    constexpr char address[] = "0000:00:00.0";
    require(text != nullptr, "the pointer is null");
    require(size >= static_cast<int>(sizeof address), "the address needs 13 bytes");
    require_device(device);
    std::ranges::copy(address, text);
  });
}

cnrtRet_t cnrtDeviceReset() {
  return enter(__func__, [](Runtime& runtime) {
    refuse_unsupported(runtime, "cnrtDeviceReset is not modelled",
                       "free each buffer, and destroy each queue and notifier");
  });
}
