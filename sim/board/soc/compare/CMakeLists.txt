# Holds a device against a reference whose timing differs: its model, or a recording.
presil_library(sim_board_soc_compare SOURCES write_comparison.cpp
               USES sim_board_memory sim_board_soc_description traces_bytes)
