// The driver of the V1 boards.
#pragma once

#include "fpga/common/fpga_common.h"
#include "fpga/common/pe.h"
