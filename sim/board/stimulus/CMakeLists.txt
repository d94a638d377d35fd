presil_library(sim_board_stimulus SOURCES job.cpp layer_job.cpp
               USES models_fpga_engines PRIVATE fmt::fmt)
