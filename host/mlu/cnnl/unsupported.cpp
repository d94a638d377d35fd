// The cnnl calls that presil does not model.
#include "host/mlu/cnnl/library.h"

using namespace presil::cnnl;

namespace {

cnnlStatus_t unsupported(const char* function) {
  return enter(function, [=](Runtime& runtime) {
    refuse_unsupported(runtime, std::string(function) + " is not modelled",
                       "of CNNL's operators presil has only cnnlFill_v3, cnnlCopy_v2 and "
                       "cnnlTranspose_v2; test this one on a card");
  });
}

}  // namespace

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define PRESIL_CNNL_UNSUPPORTED(name, ...) \
  cnnlStatus_t name(__VA_ARGS__) { return unsupported(#name); }
#include "cnnl_unsupported.h"
