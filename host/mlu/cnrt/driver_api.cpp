// The driver API's view of the device and its memory.
#include <array>

#include "cn_api.h"
#include "host/mlu/cnrt/runtime.h"

using namespace presil::cnrt;

namespace {

int attribute_of(const Driver& driver, CNdevice_attribute attribute) {
  // The memory's clock and width are not modelled apart. Together they give its rate, at two
  // transfers a cycle.
  constexpr int bus_bits = 512;
  const cnrtDeviceProp_t& chip = driver.properties();
  switch (attribute) {
    case CN_DEVICE_ATTRIBUTE_MAX_BLOCK_TASK_DIM_X:
    case CN_DEVICE_ATTRIBUTE_MAX_BLOCK_TASK_DIM_Y:
    case CN_DEVICE_ATTRIBUTE_MAX_BLOCK_TASK_DIM_Z:
      return chip.maxDim[attribute - CN_DEVICE_ATTRIBUTE_MAX_BLOCK_TASK_DIM_X];
    case CN_DEVICE_ATTRIBUTE_MAX_CLUSTER_COUNT:
      return chip.clusterCount;
    case CN_DEVICE_ATTRIBUTE_MAX_CORE_COUNT_PER_CLUSTER:
      return chip.McorePerCluster;
    case CN_DEVICE_ATTRIBUTE_MLU_ISA_VERSION:
      return chip.ISAVersion;
    case CN_DEVICE_ATTRIBUTE_NRAM_SIZE_PER_CORE:
      return chip.NramSizePerMcore;
    case CN_DEVICE_ATTRIBUTE_WEIGHT_RAM_SIZE_PER_CORE:
      return chip.WramSizePerMcore;
    case CN_DEVICE_ATTRIBUTE_MAX_SHARED_RAM_SIZE_PER_CLUSTER:
      return chip.SramSizePerMcore;
    case CN_DEVICE_ATTRIBUTE_CLUSTER_CLOCK_RATE:
      return chip.ipuClockRate;
    case CN_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE:
      return static_cast<int>(driver.dram_gb_per_s() * 1e6 * 8 / 2 / bus_bits);
    case CN_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH:
      return bus_bits;
    // The model has no cache, and no linear mappings.
    case CN_DEVICE_ATTRIBUTE_MAX_L2_CACHE_SIZE:
    case CN_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE:
    case CN_DEVICE_ATTRIBUTE_LINEAR_MAPPING_SUPPORTED:
    case CN_DEVICE_ATTRIBUTE_LINEAR_RECOMMEND_GRANULARITY:
      return 0;
  }
  throw Failure{cnrtErrorArgsInvalid, "there is no such attribute"};
}

CNctxConfigParam configuration_of(const Driver& driver, CNctxConfigParamType type) {
  const cnrtDeviceProp_t& chip = driver.properties();
  CNctxConfigParam value{};
  if (type == CN_CTX_CONFIG_VISIBLE_CLUSTER) {
    value.visibleCluster = ~std::uint64_t{0} >> (64 - std::min(chip.clusterCount, 64));
  } else if (type == CN_CTX_CONFIG_VISIBLE_CLUSTER_NUM) {
    value.visibleClusterNumber = chip.clusterCount;
  } else {
    require(type == CN_CTX_CONFIG_UNION_LIMIT, "there is no such parameter");
    value.unionLimit =
        static_cast<KernelClass>(chip.maxClusterCountPerUnionTask * chip.McorePerCluster);
  }
  return value;
}

void require_context(Runtime& runtime, CNcontext context) {
  require(context == reinterpret_cast<CNcontext>(&runtime), "there is no such context");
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

CNresult give_version(const char* function, std::array<int, 3> version, int* major, int* minor,
                      int* patch) {
  return query(function, major, 0, [=](Runtime&) {
    require(minor != nullptr && patch != nullptr, "a pointer is null");
    *major = version[0];
    *minor = version[1];
    *patch = version[2];
  });
}

}  // namespace

CNresult cnInit(unsigned int flags) { return static_cast<CNresult>(cnrtInit(flags)); }

CNresult cnGetErrorString(CNresult result, const char** meaning) {
  if (meaning == nullptr) return CN_ERROR_INVALID_VALUE;
  *meaning = cnrtGetErrorStr(static_cast<cnrtRet_t>(result));
  return CN_SUCCESS;
}

CNresult cnGetLibVersion(int* major, int* minor, int* patch) {
  return give_version(__func__, {2, 7, 0}, major, minor, patch);
}

CNresult cnGetDriverVersion(int* major, int* minor, int* patch) {
  return give_version(__func__, {6, 0, 3}, major, minor, patch);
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
    require_context(runtime, context);
    require(kind > 0, "there is no such class of kernel");
    const cnrtDeviceProp_t& chip = runtime.driver.properties();
    *jobs = chip.clusterCount * chip.McorePerCluster / kind;
  });
}

CNresult cnGetCtxConfigParam(CNcontext context, CNctxConfigParamType type,
                             CNctxConfigParam* value) {
  return query(__func__, value, 0, [=](Runtime& runtime) {
    require_context(runtime, context);
    *value = configuration_of(runtime.driver, type);
  });
}

CNresult cnSetCtxConfigParam(CNcontext context, CNctxConfigParamType type,
                             const CNctxConfigParam* value) {
  return static_cast<CNresult>(enter(__func__, [=](Runtime& runtime) {
    require_context(runtime, context);
    require(value != nullptr, "the pointer is null");
    require(type != CN_CTX_CONFIG_VISIBLE_CLUSTER_NUM, "the number of clusters is read-only");
    const CNctxConfigParam whole_chip = configuration_of(runtime.driver, type);
    const bool changes = type == CN_CTX_CONFIG_UNION_LIMIT
                             ? value->unionLimit != whole_chip.unionLimit
                             : value->visibleCluster != whole_chip.visibleCluster;
    if (changes) {
      refuse_unsupported(runtime, "a context that has only a part of the chip is not modelled",
                         "set `clusters` in a copy of the board file");
    }
  }));
}

CNresult cnMallocConstant(CNaddr* address, uint64_t bytes) {
  void* pointer = nullptr;
  const cnrtRet_t result = cnrtMallocConstant(address != nullptr ? &pointer : nullptr, bytes);
  if (address != nullptr) *address = reinterpret_cast<CNaddr>(pointer);
  return static_cast<CNresult>(result);
}

CNresult cnFree(CNaddr address) {
  return static_cast<CNresult>(cnrtFree(reinterpret_cast<void*>(address)));
}

CNresult cnGetMemAttribute(void* value, CNmem_attribute attribute, CNaddr address) {
  return query(__func__, value, 0, [=](Runtime& runtime) {
    require(attribute == CN_MEM_ATTRIBUTE_ISLINEAR, "there is no such attribute");
    require(!runtime.driver.locate(reinterpret_cast<void*>(address)).allocation.empty(),
            "the address is in no allocation");
    *static_cast<int*>(value) = 0;
  });
}
