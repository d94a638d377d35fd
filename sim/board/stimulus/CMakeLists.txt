presil_library(sim_board_stimulus SOURCES job.cpp USES models_fpga_engines PRIVATE fmt::fmt)
