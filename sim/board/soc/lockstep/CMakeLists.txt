presil_library(sim_board_soc_lockstep SOURCES lockstep_device.cpp read_comparison.cpp
               USES sim_board_soc_device
               PRIVATE sim_board_soc_compare sim_board_soc_model)
