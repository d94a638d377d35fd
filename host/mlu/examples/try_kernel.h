// The host side of the small kernels in the manual's kernel-findings.md.
#pragma once

#include <bang.h>

// Runs the kernel on a buffer of 1024 floats, all zero, and copies the buffer back.
inline void launch(void (*kernel)(float*), unsigned tasks = 1,
                   cnrtFunctionType_t type = cnrtFuncTypeBlock) {
  float host[1024];
  float* device = nullptr;
  CNRT_CHECK(cnrtMalloc((void**)&device, sizeof host));
  CNRT_CHECK(cnrtMemset(device, 0, sizeof host));
  kernel<<<cnrtDim3_t{tasks, 1, 1}, type, nullptr>>>(device);
  cnrtMemcpy(host, device, sizeof host, cnrtMemcpyDevToHost);
  CNRT_CHECK(cnrtFree(device));
}
