// What the cnnl functions share: their objects, and how each of them enters cnrt's state.
#pragma once

#include <map>

#include "cnnl.h"
#include "host/mlu/cnrt/runtime.h"

struct cnnlContext {
  cnrtQueue_t queue = nullptr;
};

namespace presil::cnnl {

using cnrt::require;
using cnrt::Runtime;

// Logs the failure on standard error, and gives cnnl's status for it.
cnnlStatus_t log_failure(const char* function, const cnrt::Failure& failure);

// Like cnrt::enter, but a failure does not become cnrt's last error.
template <typename Work>
cnnlStatus_t enter(const char* function, Work work) {
  const cnrt::Call call;
  try {
    work(Runtime::instance());
    return CNNL_STATUS_SUCCESS;
  } catch (const cnrt::Failure& failure) {
    return log_failure(function, failure);
  }
}

// The live objects of one type, under cnrt's lock. A handle is a serial number, as in cnrt.
template <typename Object>
std::map<Object*, Object>& objects() {
  static auto& live = *new std::map<Object*, Object>;  // outlives the program's static destructors
  return live;
}

template <typename Object>
Object& find(Object* handle) {
  const auto found = objects<Object>().find(handle);
  require(found != objects<Object>().end(),
          "a handle or descriptor was never created, or is destroyed");
  return found->second;
}

template <typename Object>
cnnlStatus_t create(const char* function, Object** handle) {
  return enter(function, [=](Runtime& runtime) {
    require(handle != nullptr, "the pointer is null");
    *handle = reinterpret_cast<Object*>(++runtime.handles);
    objects<Object>()[*handle] = {};
  });
}

template <typename Object>
cnnlStatus_t destroy(const char* function, Object* handle) {
  return enter(function, [=](Runtime&) {
    find(handle);
    objects<Object>().erase(handle);
  });
}

}  // namespace presil::cnnl
