// Cambricon's profiling API. presil has none of its calls. mlu-ops' tests include this header and
// use only the driver API that it brings in.
#include "cn_api.h"
