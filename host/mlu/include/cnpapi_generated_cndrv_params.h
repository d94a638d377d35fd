// A header of Cambricon's profiling API, which presil does not have: see cnpapi.h.
#include "cnpapi.h"
