// The calls of cnrt 4 that later releases have under another name.
#include "host/mlu/cnrt/runtime.h"

using namespace presil::cnrt;

cnrtRet_t cnrtGetDeviceHandle(cnrtDev_t* device, int ordinal) {
  const cnrtRet_t result = cnrtSetDevice(ordinal);
  return result != cnrtSuccess ? result : cnrtGetCurrentDevice(device);
}

cnrtRet_t cnrtSetCurrentDevice(cnrtDev_t device) { return cnrtSetDevice(device == 0 ? 0 : 1); }

cnrtRet_t cnrtGetCurrentDevice(cnrtDev_t* device) {
  return enter(__func__, [=](Runtime&) {
    require(device != nullptr, "the pointer is null");
    *device = 0;
  });
}

cnrtRet_t cnrtGetCurrentOrdinal(unsigned int* ordinal) {
  return cnrtGetDevice(reinterpret_cast<int*>(ordinal));
}

cnrtRet_t cnrtGetVersion(unsigned int* version) {
  return enter(__func__, [=](Runtime&) {
    require(version != nullptr, "the pointer is null");
    *version = CNRT_VERSION;
  });
}

cnrtRet_t cnrtGetLastErr() { return cnrtGetLastError(); }
cnrtRet_t cnrtPeekLastErr() { return cnrtPeekAtLastError(); }
cnrtRet_t cnrtQueryQueue(cnrtQueue_t queue) { return cnrtQueueQuery(queue); }

cnrtRet_t cnrtMallocHost(void** pointer, size_t bytes, cnrtMemType_t /*type*/) {
  return cnrtHostMalloc(pointer, bytes);
}
cnrtRet_t cnrtMemsetD8(void* pointer, uint8_t value, size_t bytes) {
  return cnrtMemset(pointer, value, bytes);
}
cnrtRet_t cnrtMemsetD8Async(void* pointer, uint8_t value, size_t bytes, cnrtQueue_t queue) {
  return cnrtMemsetAsync(pointer, value, bytes, queue);
}
