presil_library(sim_board_crashes SOURCES design_crash.cpp USES sim_session
               PRIVATE sim_rtl_plugin util_native)
