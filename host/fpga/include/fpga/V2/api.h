// The driver of the V2 boards.
#pragma once

#include "fpga/common/fpga_common.h"
#include "fpga/common/pe.h"
