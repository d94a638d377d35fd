presil_library(fpga_faults SOURCES fault_plan.cpp USES os)
