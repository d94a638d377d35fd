presil_library(sim_board_faults SOURCES fault_plan.cpp USES util_os)
