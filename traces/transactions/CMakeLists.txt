presil_library(traces_transactions SOURCES board_signals.cpp change_list.cpp
               USES traces_events traces_waves
               PRIVATE models_fpga_engines)
