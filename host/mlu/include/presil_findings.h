// Lets a test framework in the same process tell which test had an error finding: read the count
// before and after each test. libcnrt.so has both functions, and any thread may call them.
#ifndef PRESIL_FINDINGS_H_
#define PRESIL_FINDINGS_H_

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// How many errors this process has had. A repeat counts, though it is not printed again. A
// suppressed finding does not count, and a warning only under `presil run --strict`.
uint64_t presil_mlu_error_count(void);

// The latest of them as "kind: message", or "". It is valid until this thread asks again.
const char* presil_mlu_last_error(void);

#ifdef __cplusplus
}
#endif

#endif  // PRESIL_FINDINGS_H_
