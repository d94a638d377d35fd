presil_library(sim_board_trace SOURCES control_coverage.cpp coverage.cpp own_scales.cpp recorder.cpp
               USES models_fpga sim_session PRIVATE traces_events_hash)
