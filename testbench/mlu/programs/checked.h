// What the programs of faulty kernels share. Each case runs as `PROGRAM NAME` with its fault, and
// as `PROGRAM NAME_ok` with the nearest thing that is right. The tests look for the lines that have
// the case's name, or that and `_other`, in a comment.
#pragma once

#include "scenario.h"

__nram__ float a[256], b[256], c[256];
__mlu_shared__ float shared[256];

using Kernel = void (*)(bool bad, float* data, float* fresh);

// `data` has 4096 zeros and `fresh` has never been written. Both are copied back.
inline void run_case(Kernel kernel, int count, cnrtFunctionType_t type, bool bad) {
  Buffer<float> data(4096);
  float* fresh = nullptr;
  CNRT_CHECK(cnrtMalloc((void**)&fresh, 4096 * sizeof(float)));  // allocation
  kernel<<<tasks(count), type, nullptr>>>(bad, data.device, fresh);
  data.download();
  CNRT_CHECK(cnrtMemcpy(data.host, fresh, 4096 * sizeof(float), cnrtMemcpyDevToHost));
  CNRT_CHECK(cnrtFree(fresh));
}

#define CASE_ON(name, count, type)                                          \
  __mlu_global__ void name##_kernel(bool, float*, float*);                  \
  SCENARIO(name) { run_case(name##_kernel, count, type, true); }            \
  SCENARIO(name##_ok) { run_case(name##_kernel, count, type, false); }      \
  __mlu_global__ void name##_kernel(bool bad, [[maybe_unused]] float* data, \
                                    [[maybe_unused]] float* fresh)
#define CASE(name) CASE_ON(name, 1, block)

#define HOST_CASE(name)                       \
  void name##_host(bool);                     \
  SCENARIO(name) { name##_host(true); }       \
  SCENARIO(name##_ok) { name##_host(false); } \
  void name##_host(bool bad)

__mlu_func__ void clear_all() {
  __bang_write_zero(a, 256);
  __bang_write_zero(b, 256);
  __bang_write_zero(c, 256);
  __sync();
}
