// cnrt's devices and attributes, and the driver API's view of them.
#include <array>

#include "cn_api.h"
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

// The memory's clock and width are not modelled apart. These two give its rate, at two transfers a
// cycle. There is no cache.
int attribute_of(const Driver& driver, CNdevice_attribute attribute) {
  constexpr int bus_bits = 512;
  const cnrtDeviceProp_t& chip = driver.properties();
  const auto memory_khz = static_cast<int>(driver.dram_gb_per_s() * 1e6 * 8 / 2 / bus_bits);
  const std::array values{chip.ISAVersion,
                          chip.clusterCount,
                          chip.McorePerCluster,
                          chip.NramSizePerMcore,
                          chip.WramSizePerMcore,
                          chip.SramSizePerMcore,
                          chip.maxDim[0],
                          chip.maxDim[1],
                          chip.maxDim[2],
                          chip.ipuClockRate,
                          memory_khz,
                          bus_bits,
                          0,
                          0};
  static_assert(values.size() == CN_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE + 1);
  require(static_cast<std::size_t>(attribute) < values.size(), "there is no such attribute");
  return values.at(attribute);
}

// A call of the driver API that fills in `result`.
template <typename Work>
CNresult query(const char* function, const void* result, CNdev device, Work work) {
  const cnrtRet_t status = enter(function, [&](Runtime& runtime) {
    require(result != nullptr, "the pointer is null");
    require(device == 0, "the only device is number 0");
    work(runtime);
  });
  return status == cnrtSuccess ? CN_SUCCESS : CN_ERROR_INVALID_VALUE;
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

CNresult cnInit(unsigned int flags) { return static_cast<CNresult>(cnrtInit(flags)); }

CNresult cnGetErrorString(CNresult result, const char** meaning) {
  if (meaning == nullptr) return CN_ERROR_INVALID_VALUE;
  *meaning = cnrtGetErrorStr(static_cast<cnrtRet_t>(result));
  return CN_SUCCESS;
}

CNresult cnGetLibVersion(int* major, int* minor, int* patch) {
  return query(__func__, major, 0, [=](Runtime&) {
    require(minor != nullptr && patch != nullptr, "a pointer is null");
    *major = 2, *minor = 7, *patch = 0;
  });
}

CNresult cnDeviceGet(CNdev* device, int ordinal) {
  return query(__func__, device, ordinal, [=](Runtime&) { *device = 0; });
}

CNresult cnCtxGetDevice(CNdev* device) { return cnDeviceGet(device, 0); }

CNresult cnDeviceGetName(char* name, int size, CNdev device) {
  return query(__func__, name, device, [=](Runtime& runtime) {
    require(size > 0, "the size is not positive");
    std::snprintf(name, size, "%s", runtime.driver.properties().name);
  });
}

CNresult cnDeviceGetAttribute(int* value, CNdevice_attribute attribute, CNdev device) {
  return query(__func__, value, device,
               [=](Runtime& runtime) { *value = attribute_of(runtime.driver, attribute); });
}

CNresult cnSharedContextAcquire(CNcontext* context, CNdev device) {
  return query(__func__, context, device,
               [=](Runtime& runtime) { *context = reinterpret_cast<CNcontext>(&runtime); });
}

CNresult cnCtxGetCurrent(CNcontext* context) { return cnSharedContextAcquire(context, 0); }

CNresult cnQueueGetContext(CNqueue queue, CNcontext* context) {
  return query(__func__, context, 0, [=](Runtime& runtime) {
    runtime.queue(reinterpret_cast<cnrtQueue_t>(queue));
    *context = reinterpret_cast<CNcontext>(&runtime);
  });
}

CNresult cnGetCtxMaxParallelUnionTasks(CNcontext context, KernelClass kind, int* jobs) {
  return query(__func__, jobs, 0, [=](Runtime& runtime) {
    require(context == reinterpret_cast<CNcontext>(&runtime), "there is no such context");
    require(kind > 0, "there is no such class of kernel");
    const cnrtDeviceProp_t& chip = runtime.driver.properties();
    *jobs = chip.clusterCount * chip.McorePerCluster / kind;
  });
}

CNresult cnGetCtxConfigParam(CNcontext context, CNctxConfigParamType type,
                             CNctxConfigParam* value) {
  return static_cast<CNresult>(enter(__func__, [=](Runtime& runtime) {
    require(context == reinterpret_cast<CNcontext>(&runtime), "there is no such context");
    require(value != nullptr, "the pointer is null");
    const cnrtDeviceProp_t& chip = runtime.driver.properties();
    if (type == CN_CTX_CONFIG_VISIBLE_CLUSTER_NUM) {
      value->visibleClusterNumber = chip.clusterCount;
      return;
    }
    require(type == CN_CTX_CONFIG_UNION_LIMIT, "there is no such parameter");
    value->unionLimit =
        static_cast<KernelClass>(chip.maxClusterCountPerUnionTask * chip.McorePerCluster);
  }));
}
