// cnnl's handles and statuses.
#include <array>

#include "host/mlu/cnnl/library.h"

using namespace presil::cnnl;

cnnlStatus_t presil::cnnl::log_failure(const char* function, const cnrt::Failure& failure) {
  const cnnlStatus_t status =
      failure.result == cnrtErrorNotSupport ? CNNL_STATUS_NOT_SUPPORTED : CNNL_STATUS_BAD_PARAM;
  std::fprintf(stderr, "cnnl: %s: %s (%s)\n", function, failure.reason.c_str(),
               cnnlGetErrorString(status));
  return status;
}

const char* cnnlGetErrorString(cnnlStatus_t status) {
  constexpr std::array names{"CNNL_STATUS_SUCCESS",           "CNNL_STATUS_NOT_INITIALIZED",
                             "CNNL_STATUS_ALLOC_FAILED",      "CNNL_STATUS_BAD_PARAM",
                             "CNNL_STATUS_INTERNAL_ERROR",    "CNNL_STATUS_ARCH_MISMATCH",
                             "CNNL_STATUS_EXECUTION_FAILED",  "CNNL_STATUS_NOT_SUPPORTED",
                             "CNNL_STATUS_NUMERICAL_OVERFLOW"};
  const auto index = static_cast<std::size_t>(status);
  return names.at(index < names.size() ? index : std::size_t{CNNL_STATUS_BAD_PARAM});
}

cnnlStatus_t cnnlCreate(cnnlHandle_t* handle) { return create(__func__, handle); }
cnnlStatus_t cnnlDestroy(cnnlHandle_t handle) { return destroy(__func__, handle); }

cnnlStatus_t cnnlSetQueue(cnnlHandle_t handle, cnrtQueue_t queue) {
  return enter(__func__, [=](Runtime& runtime) {
    runtime.queue(queue);
    find(handle).queue = queue;
  });
}

cnnlStatus_t cnnlGetQueue(cnnlHandle_t handle, cnrtQueue_t* queue) {
  return enter(__func__, [=](Runtime&) {
    require(queue != nullptr, "the pointer is null");
    *queue = find(handle).queue;
  });
}
